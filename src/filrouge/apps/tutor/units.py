"""A number with its unit, as in "50 km/h" for a question that asks for km/h."""

import re
from collections.abc import Collection
from typing import NamedTuple

from filrouge.apps.tutor.notation import in_ascii
from filrouge.apps.tutor.spelling import fold, readings, tidy

_METRE = "met(?:er|re)s?"
_PER_HOUR = "(?: per | an | par | a l'|/)(?:h|hour|heure)"
# Each unit's names, folded.
_UNITS = {
    "km/h": rf"(?:km|kilo{_METRE}){_PER_HOUR}|kmh|kph|km\.h\^?-1",
    "mph": f"mph|miles{_PER_HOUR}",
    "m/s2": r"m/s\^?2",
    "m/s": rf"m/s|{_METRE} p[ae]r seconde?",
    **{
        f"{short}m{power}": f"{short}m{power}|{english} {long}{_METRE}|{long}{_METRE} {french}s?"
        for power, english, french in ((2, "square", "carre"), (3, "cubic", "cube"))
        for short, long in (("", ""), ("k", "kilo"), ("c", "centi"))
    },
    **{
        short + symbol: f"{short}{symbol}|{long}{name}"
        for symbol, name in (
            *(("m", _METRE), ("g", "gram(?:me)?s?"), ("l", "lit(?:er|re)s?"), ("v", "volts?")),
            *(("w", "watts?"), ("wh", "watt[- ]?(?:hour|heure)s?"), ("a", "amp(?:ere)?s?")),
            *(("j", "joules?"), ("hz", "hertz"), ("pa", "pascals?"), ("cal", "calories?")),
            *(("n", "newtons?"), ("s", "seconde?s?"), ("mol", "moles?")),
        )
        for short, long in (("", ""), ("k", "kilo"), ("m", "milli"))
        if short + symbol not in ("kl", "ks", "ka", "mn")
    },
    "cm": f"cm|centi{_METRE}",
    "cl": "cl|centilit(?:er|re)s?",
    "%": "%|per ?cent(?:age)?|pour ?cent(?:age)?",
    "°c": "° ?c|(?:degree?s? )?celsius|degree?s? c",
    "°f": "° ?f|(?:degree?s? )?fahrenheit|degree?s? f",
    "°": "°|degree?s?",
    "€": "€|eur|euros?",
    "$": r"\$|usd|dollars?",
    "£": "£|gbp",
    "h": "h|hrs?|hours?|heures?",
    "min": "mins?|mn|minutes?",
    **{
        names.split("|")[0]: names
        for names in (
            *("days?|jours?", "weeks?|semaines?", "months?|mois", "years?|ans|annees?", "miles?"),
            *("ft|feet|foot|pieds?", "inch(?:es)?|pouces?", "lbs?|pounds?", "tonnes?|tons?"),
            *("bars?", "db|decibels?", "ohms?|ω", "kelvins?", "rad|radians?", "bits?", "bpm"),
            *("bytes?|octets?", "kb|ko", "mb|mo", "gb|go", "mhz", "ghz", "ha|hectares?", "psi"),
        )
    },
}
_SYNONYMS = {"kilo": "kg", "kilos": "kg", "sec": "s", "secs": "s"}
_NAMES = {unit: re.compile(names) for unit, names in _UNITS.items()}
_ASKING = re.compile(r"(?:\b(?:in|en|into|to|how many|combien de|what|quel) |combien d'|[(\[])")
_QUANTITY = re.compile(r"([$€£]?) ?([-+]?[\d.,](?:[\d., ]*\d)?(?:[eE][-+]?\d+)?) ?(\D.{0,40})?")
_MULTIPLES = re.compile(r"(hundred|thousand|[mb]illion|milliard|mille|cent|dozen|douzaine)s?|k")
_LONGEST_NAME = 4  # in words


class Quantity(NamedTuple):
    number: str
    unit: str  # as written, folded


def quantity(text: str) -> Quantity | None:
    """None unless the text is a number with something after it, or with a currency before it."""
    found = _QUANTITY.fullmatch(in_ascii(tidy(text)))
    if not found or bool(found[1]) == bool(found[3]) or not readings(found[2]):
        return None
    return Quantity(found[2], fold(found[1] or found[3]).rstrip("."))


def unit_named(name: str) -> str | None:
    return _SYNONYMS.get(name) or next((u for u in _NAMES if _NAMES[u].fullmatch(name)), None)


def same_unit(one: str, other: str) -> bool:
    units = {unit_named(one) or one, unit_named(other) or other}
    return len(units) == 1 or units in ({"°", "°c"}, {"°", "°f"})


def asked_units(prompt: str) -> set[str]:
    """The units in which a question wants its answer: "in km/h", "how many grams"."""
    text, found = fold(in_ascii(prompt)), set()
    for lead in _ASKING.finditer(text):
        words = re.split(r"[?,;:)\]!]|\.(?!\w)", text[lead.end() : lead.end() + 60])[0].split()
        names = (" ".join(words[:size]) for size in range(min(len(words), _LONGEST_NAME), 0, -1))
        # "in a circle" does not ask for amperes.
        if unit := next(
            filter(None, (unit_named(n) for n in names if n != "a" or not words[1:])), ""
        ):
            found.add(unit)
    return found


def suits(unit: str, prompt: str, stated: Collection[str] = ()) -> bool:
    """Whether a unit that the learner added is the question's. `stated` are the bank's own."""
    asked = {fold(in_ascii(each)) for each in stated} or asked_units(prompt)
    if any(same_unit(unit, each) for each in asked):
        return True
    if unit_named(unit):
        return not asked
    if _MULTIPLES.fullmatch(unit):
        return bool(re.search(rf"\b(in|en|many|de) {unit.rstrip('s')}s?\b", fold(prompt)))
    # What the question counts: "8 legs".
    word = rf"(?<!\w){re.escape(unit.removesuffix('s'))}s?(?!\w)"
    return len(unit) > 2 and bool(re.search(word, fold(in_ascii(prompt))))
