"""Powers, indices and signs: how they are shown, and how a keyboard writes them."""

import re
import unicodedata

_PLAIN = "0123456789+-−=()"
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙ"
_TAGGED = re.compile(r"<(su[pb])>([^<>]{1,40})</\1>", re.IGNORECASE)
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|[eè]me|es|o|a|me|lle|[®™©]")
_SIGNS = str.maketrans(
    {"×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "±": "+-", "−": "-"}
)
_ON_KEYBOARDS = "°©®™¬"


def shifted(tag: str, text: str, before: str = "") -> str:
    """The text of a `sup` or a `sub` element, which follows `before`."""
    text = text.strip()
    if not text or (tag == "sup" and _ORDINAL.fullmatch(text) and _takes_ordinal(before)):
        return text
    if set(text) <= set(_PLAIN + "n"):
        return text.translate(str.maketrans(_PLAIN + "n", _RAISED if tag == "sup" else _LOWERED))
    if tag == "sub":
        return text
    return f"^{text}" if len(text) == 1 else f"^({text})"


def _takes_ordinal(before: str) -> bool:
    return bool(re.search(r"(\d|[IVXM]|\bn|\w\w)$", before[-3:]))


def shown(text: str) -> str:
    """With `a<sup>2</sup>` as a²."""
    return _TAGGED.sub(
        lambda m: shifted(m[1].lower(), m[2], text[max(m.start() - 3, 0) : m.start()]), text
    )


def in_ascii(text: str) -> str:
    """One spelling for a², a^2 and a**2, and for H₂O and H2O."""
    text = re.sub(f"[{_RAISED}]+", lambda m: f"^({_flat(m[0])})", shown(text))
    text = re.sub(f"[{_LOWERED}]+", lambda m: _flat(m[0]), text).translate(_SIGNS)
    text = re.sub(r"(?<=[\w)]) ?(\*\*|\^) ?(?=[-\w(])", "^", text)
    text = re.sub(r"\^\(([-+]?\w+|\d*[-+])\)", r"^\1", text)
    text = re.sub(r"(?<=\d) x (?=\d)", " * ", text)
    # People write m2 for m², and Ca2+ for Ca²⁺.
    return re.sub(r"(?:(?<=m)\^(?=[23]\b)|(?<=[A-Za-z\d])\^(?=\d*[-+](?!\w)))", "", text)


def can_be_typed(text: str) -> bool:
    """False for LaTeX, for signs such as √ or △, and for a Greek letter in a formula."""
    text = in_ascii(text)
    if re.search(r"\\[([]|\[(latex|\$+)\]|\$\$", text):
        return False
    signs = (c for c in text if not c.isascii() and c not in _ON_KEYBOARDS)
    if any(unicodedata.category(sign) in ("So", "Sm") for sign in signs):
        return False
    return not re.search(r"(?<![Ͱ-Ͽἀ-῿])[Ͱ-Ͽ](?![Ͱ-Ͽἀ-῿])", text) or bool(
        re.search("[Ͱ-Ͽἀ-῿]{2}", text)
    )


def _flat(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-")
