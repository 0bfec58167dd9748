"""The masking of card numbers and IBANs in a customer's text, and the limit on its length."""

import re
from collections.abc import Iterator
from itertools import islice

from stdnum import ean, luhn
from stdnum.iso7064 import mod_97_10

MAX_CHARACTERS = 2000
CUT = " [… too long: the rest was dropped]"

Span = tuple[int, int, str]

# What people, and text pasted from a bank's page, put between the groups of a number.
_GAP = re.compile(r"[\s._/,\-\u00ad\u00b7\u200b-\u2015\u2060\u2212\ufeff]{1,5}")
_DIGITS = re.compile(r"\d+")
_ALPHANUMERIC = re.compile(r"[A-Za-z\d]+")
_IBAN_START = re.compile(r"[A-Za-z]{2}(?=[\s\-]?\d[\s\-]?\d)")
_SECURITY_CODE = re.compile(
    r"(?i)\b(?:cv[vc]2?|cryptogramme(?: visuel)?|security code|code de s[ée]curit[ée])"
    r"(?:\W{0,3}(?:is|est)\b)?\W{0,3}(\d{3,4})\b"
)
_CARD_WORD = re.compile(r"(?i)\b(?:card|carte|cb|visa|mastercard|amex)\b")
_IBAN_WORD = re.compile(r"(?i)\b(?:iban|rib)\b")
# Issuers by length. Other numbers pass Luhn too, such as every SIRET and IMEI.
_ISSUERS = {13: ("4",), 14: ("30", "36", "38", "39"), 15: ("34", "37", "1800", "2131"), 16: ("",)}
_LONG_ISSUERS = ("2", "3", "4", "5", "6", "8")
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
        for digits, end in _joined(text, start, _DIGITS, 19):
            if len(digits) < 13 or _is_list_of_prices(text[start:end]):
                continue
            mistyped = len(digits) in (15, 16) and _mentions(_CARD_WORD, text, start)
            if mistyped or _is_card("".join(str(int(digit)) for digit in digits)):
                yield start, end, "[card number removed]"


def _is_list_of_prices(text: str) -> bool:
    return "," in text and any(len(group) != 4 for group in islice(_DIGITS.findall(text), 4))


def _is_card(digits: str) -> bool:
    if not digits.startswith(_ISSUERS.get(len(digits), _LONG_ISSUERS)):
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
        # The check digits alone: `stdnum.iban` would let through a country that it does not know.
        ends = [end for code, end in candidates if mod_97_10.is_valid(code[4:] + code[:4])]
        if not ends and _mentions(_IBAN_WORD, text, start):  # mistyped, but still an account
            ends = [end for code, end in candidates if code[-1].isdigit()]
        if ends:
            yield start, ends[-1], "[IBAN removed]"


def _security_codes(text: str) -> Iterator[Span]:
    for match in _SECURITY_CODE.finditer(text):
        yield match.start(1), match.end(1), "[code removed]"
