"""The masking of card numbers and IBANs in a customer's text, and the limit on its length.

One run of digits in ten passes a card's checksum, so a number must also be written as cards are.
A phone number, alone or after a postcode, is not.
"""

import re
from collections.abc import Iterator

from stdnum import ean, iban, luhn
from stdnum.iso7064 import mod_97_10

MAX_CHARACTERS = 2000
CUT = " [… too long: the rest was dropped]"
LABELS = {"card": "[card number removed]", "iban": "[IBAN removed]", "code": "[code removed]"}

Span = tuple[int, int, str]

# What people, and text pasted from a bank's page, put between the groups of a number.
_GAP = re.compile(r"[\s._/,\-\u00ad\u00b7\u200b-\u2015\u2060\u2212\ufeff]{1,5}")
_BLANK = re.compile(r"[\s\u00ad\u200b-\u200d\u2060\ufeff]")
_DIGITS = re.compile(r"\d+")
_ALPHANUMERIC = re.compile(r"[A-Za-z\d]+")
_IBAN_START = re.compile(r"[A-Za-z]{2}(?=[\s\-]?\d[\s\-]?\d)")
_SECURITY_CODE = re.compile(
    r"(?i)\b(?:cv[vc]2?|cryptogramme(?: visuel)?|security code|code de s[ée]curit[ée])"
    r"(?:\W{0,3}(?:is|est)\b)?\W{0,3}(\d{3,4})\b"
)
_CARD_WORD = re.compile(
    r"(?i)(?<!gift )\b(?:card|carte(?!s? cadeau)|cb|visa|mastercard|amex|pay|payer|paiement)\b"
)
_IBAN_WORD = re.compile(r"(?i)\b(?:iban|rib)\b")
_PHONE_LEAD = re.compile(
    r"(?i)(?:\+\s?(?:\d{1,3}[\s.\-]?)?|\b(?:t[eé]l\w*|phone|mobile?|portable|handy|whatsapp)\W{0,4})$"
)
# Issuers by length. Other numbers pass Luhn too, such as every SIRET and IMEI.
_ISSUERS = {
    13: re.compile("4(?!9|[34]6|47)"),  # and not a German, Austrian or British mobile number
    14: re.compile("3[0689]"),
    15: re.compile("3[47]|1800|2131"),
    16: re.compile("[1-9]"),
}
_LONG_ISSUERS = re.compile("[2-68]")
_PRINTED_GROUPS = ([4, 6, 5], [4, 6, 4], [4, 4, 5], [4, 3, 3, 3], [6, 13], [6, 10], [6, 6, 4])
_LONGEST_SPELLING = 34 * 6


def clean(text: str, limit: int = MAX_CHARACTERS) -> str:
    """The text with payment details masked, cut after `limit` characters."""
    # Look past the limit, or a number that straddles it would keep its first digits.
    head = text[: limit + _LONGEST_SPELLING]
    pieces, position = [], 0
    for start, end, label in sorted([*_ibans(head), *_cards(head), *_security_codes(head)]):
        if start >= limit:
            break
        if start >= position:
            pieces += [head[position:start], label]
        position = max(position, end)
    pieces.append(head[position:limit])
    if len(text) > max(limit, position):
        pieces.append(CUT)
    return "".join(pieces)


def removed_from(cleaned: str) -> list[str]:
    """The kinds of details that `clean` took out of a text."""
    return [kind for kind, label in LABELS.items() if label in cleaned]


def _joined(text: str, start: int, group: re.Pattern[str], most: int) -> Iterator[tuple[str, int]]:
    """The first group, the first two together, and so on, each with where it ends."""
    joined = ""
    while match := group.match(text, start):
        joined += match[0]
        if len(joined) > most:
            return
        yield joined, match.end()
        gap = _GAP.match(text, match.end())
        if not gap:
            return
        start = gap.end()


def _mentions(word: re.Pattern[str], text: str, before: int) -> bool:
    return bool(word.search(text, max(0, before - 30), before))


def _cards(text: str) -> Iterator[Span]:
    for first in _DIGITS.finditer(text):
        start = first.start()
        is_announced = _mentions(_CARD_WORD, text, start)
        is_dialled = _mentions(_PHONE_LEAD, text, start)
        for written, end in _joined(text, start, _DIGITS, 19):
            if len(written) < 13:
                continue
            digits, spelling = "".join(str(int(digit)) for digit in written), text[start:end]
            groups = [len(group) for group in _DIGITS.findall(spelling)]
            if "," in spelling and set(groups[:4]) != {4}:  # a list of prices, or an address
                continue
            is_mistyped = is_announced and len(digits) in (15, 16) and not is_dialled
            is_laid_out = is_announced or _is_laid_out_as_card(groups, spelling)
            # No phone number has 16 digits.
            is_phone = is_dialled and (len(digits) < 15 or groups[0] < 4)
            if is_mistyped or (is_laid_out and not is_phone and _is_card(digits)):
                yield start, end, LABELS["card"]


def _is_laid_out_as_card(groups: list[int], spelling: str) -> bool:
    marks = {_BLANK.sub("", gap) for gap in _GAP.findall(spelling)}
    if len(marks) > 1 and marks & {",", "/"}:  # two phone numbers, or one after a postcode
        return False
    in_fours = all(size % 4 == 0 for size in groups[:-1]) and (
        sum(groups) == 16 or groups[-1] < 4 or len(groups) == 1
    )
    is_even = set(groups) == {1} or groups == [2] * 8
    has_one_slip = (
        sum(groups) == 16 and len(groups) == 4 and groups.count(4) == 2 and groups[0] == 4
    )
    return in_fours or is_even or (len(marks) == 1 and (groups in _PRINTED_GROUPS or has_one_slip))


def _is_card(digits: str) -> bool:
    if not _ISSUERS.get(len(digits), _LONG_ISSUERS).match(digits):
        return False
    is_barcode = len(digits) == 13 and ean.is_valid(digits)  # many shops use it as the SKU
    return luhn.is_valid(digits) and not is_barcode


def _ibans(text: str) -> Iterator[Span]:
    for country in _IBAN_START.finditer(text):
        start = country.start()
        candidates = [
            (code, end)
            for code, end in _joined(text, start, _ALPHANUMERIC, 34)
            if len(code) >= 15 and sum(map(str.isdigit, code)) >= 9
        ]
        ends = [end for code, end in candidates if _is_iban(code, text, start, end)]
        if not ends and _mentions(_IBAN_WORD, text, start):  # mistyped, but still an account
            ends = [end for code, end in candidates if code[-1].isdigit()]
        if ends:
            yield start, ends[-1], LABELS["iban"]


def _is_iban(code: str, text: str, start: int, end: int) -> bool:
    if not mod_97_10.is_valid(code[4:] + code[:4]):
        return False
    groups = [len(group) for group in _ALPHANUMERIC.findall(text[start:end])]
    in_fours = set(groups[:-1]) <= {4} and code[2:4].isdigit()
    is_a_word = not text[:start][-1:].isalnum()
    if iban.is_valid(code, check_country=False):  # its country's length and layout
        return is_a_word or in_fours
    return is_a_word and in_fours and code[:2].isupper()  # of a country that stdnum does not know


def _security_codes(text: str) -> Iterator[Span]:
    for match in _SECURITY_CODE.finditer(text):
        yield match.start(1), match.end(1), LABELS["code"]
