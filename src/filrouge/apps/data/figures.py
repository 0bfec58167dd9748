"""Figures in a reply that nothing the model was given accounts for."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable
from decimal import Decimal

from filrouge.kit.tables.numbers import readings

_FIGURE = re.compile(r"(?<![\w.,])\d+(?:[.,]\d+|[ \xa0\u202f]\d{3}(?!\d))*(?![\w])")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_PLAIN = re.compile(r"\d{1,40}(?:\.\d{1,40})?(?:e[-+]\d{1,3})?")
_SMALL = 10  # "the 3 species", "step 2"
_SCALES = [Decimal(10) ** power for power in (0, -2, 3, 6, 9)]  # 12 %, 1.4 million


def unsourced(reply: str, sources: Iterable[object]) -> list[str]:
    """The reply's figures that round no figure of `sources`. A wrong use of a right one passes."""
    text = "\n".join(
        s if isinstance(s, str) else json.dumps(s, default=str, ensure_ascii=False) for s in sources
    )
    written = {value for figure in _FIGURE.findall(text) for value in readings(figure).values()}
    known = sorted(written | set(map(Decimal, _PLAIN.findall(text))))

    def accounted_for(value: Decimal, scales: list[Decimal]) -> bool:
        half = Decimal(5).scaleb(int(value.as_tuple().exponent) - 1)
        for scale in scales:
            place = bisect_left(known, (value - half) * scale)
            if place < len(known) and known[place] <= (value + half) * scale:
                return True
        return value <= _SMALL and value == value.to_integral_value()

    found = []
    reply = _CODE.sub(" ", reply)
    for match in _FIGURE.finditer(reply):
        scaled = re.match(
            r"\s?(%|[kM]\b|thousand|mill|billion)", reply[match.end() : match.end() + 9]
        )
        scales = _SCALES if scaled else _SCALES[:1]
        whole = any(accounted_for(value, scales) for value in readings(match[0]).values())
        # "152 124" may be a list, and 31.03.2024 a date.
        parts = re.findall(r"\d{1,40}", match[0])
        listed = " " in match[0] or not readings(match[0])
        if not whole and not (listed and all(accounted_for(Decimal(p), scales) for p in parts)):
            found.append(match[0])
    return list(dict.fromkeys(found))
