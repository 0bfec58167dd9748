"""The delivery address in a message, in the customer's own spelling."""

import re

_STREET = re.compile(
    r"""(?ix) \b (?:(?:flat|apt|apartment|unit|suite|appartement|appt|b[aâ]t\w*)\.?\ \w+,?\ )? (?:
      \d{1,5}\ ?(?:bis|ter|[a-z])?,?\ (?:rue|avenue|av|boulevard|bd|bvd|place|chemin|all[ée]e
        |impasse|route|quai|cours|square|passage|faubourg|r[ée]sidence|lotissement|grande?\ rue)\b
    | \d{1,5}[a-z]?,?\ (?:(?!to\b|and\b|at\b)[\w'’.-]+\ ){1,3}(?:street|st|road|rd|avenue|ave|lane
        |ln|drive|dr|way|boulevard|blvd|close|court|square|place|terrace|gardens|crescent|row)\b
    | [\w-]+(?:stra(?:ss|ß)e|str\.|weg|platz|gasse|laan|straat)\ \d{1,4}
    | (?:via|calle|rua|rue|avenue|chemin)\ (?:[^\W\d][\w'’-]*\ ){1,4}\d{1,5}
    | p\.?o\.?\ box\ \d+ )"""
)
_INTRODUCED = re.compile(
    r"""(?ix) \b (?:
      (?:deliver|ship|sen[dt]|post|mail)\w*\ (?:[^\W\d]+\ ){0,3}?(?:to|at)\b
    | (?:livr|envo[iy]|exp[ée]di)[\w-]*\ (?:[^\W\d]+\ ){0,3}?(?:[àa]|au|chez)\b
    | add?resse?\b(?:\ de\ livraison)?(?:\ (?:is|est|to|should\ be|par|en)\b|,?\ c['’]est)?
    | (?:i\ live|j['’]habite)(?:\ (?:at|au|à)\b)?
    ) (?:\ (?:this|my|the|cette|mon|l['’])\ ?add?resse?(?:\ suivante)?)? [\s:,]* (?:le\ (?=\d))?"""
)
_PREPOSITION = re.compile(r"(?i)\b(?:to|at|[àa]|au|pour|for)[\s:]+$")
_END = re.compile(
    r"""(?ix) [!?] | \.$
    | (?:(?<=\w{5})|(?<=\d)|(?<=\d\w\w)|(?<=\ \w{4})(?<!blvd)(?<!appt)) \.\s+(?!\d)
    | [\s,.]+ (?: please | pls | thanks | thank\ you | merci | svp | stp | s['’]il\ (?:vous|te)
      | instead | plut[oô]t | not | pas(?!\ de\ calais|-)
      | (?:and|et|then|puis)\ (?:place|order|confirm|check|add|then|i|je|pass|valid|
        command|ajout)\w*
    )\b"""
)


def split_address(message: str, *, is_awaited: bool = False) -> tuple[str, str]:
    """The address, if there is one, and the message without it."""
    text = re.sub(r"\s*\n\s*", ", ", message.strip())
    street = _STREET.search(text)
    leads = [
        lead
        for lead in _INTRODUCED.finditer(text)
        if not street or street.start() - 60 <= lead.end() <= street.start()
    ]
    if leads:
        before, start = leads[0].start(), leads[-1].end()
    elif street:
        lead = _PREPOSITION.search(text, 0, street.start())
        is_whole = is_awaited and not lead and text[: street.start()].rstrip().endswith(",")
        is_whole = is_whole and len(text[: street.start()].split()) > 1  # a name, not "Sure,"
        before, start = (0, 0) if is_whole else ((lead or street).start(), street.start())
    elif is_awaited and re.search(r"\d{4}|\d.*,.*\w", text):
        before = start = 0
    else:
        return "", message
    end = _END.search(text, street.end() if street else start)
    address = text[start : end.start() if end else None].strip(" ,:")
    if not (re.search(r"\d", address) and len(address.split()) > 2):
        return "", message
    return address, f"{text[:before]}. {text[end.start() :] if end else ''}"
