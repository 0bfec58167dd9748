"""The size of a text in tokens, estimated from its characters alone."""

import string

# By the first byte of a character. Tokenizers know some scripts far better than others.
_SCRIPTS = {0xC0: 22, 0xD4: 40, 0xD8: 24, 0xDC: 40, 0xE1: 60, 0xE2: 33, 0xF0: 73}


def _twentieths(byte: int) -> int:
    """What one byte of UTF-8 weighs, in twentieths of a token."""
    if byte > 127:
        return next((_SCRIPTS[first] for first in reversed(_SCRIPTS) if byte >= first), 0)
    # Rare letters and capitals mark identifiers, and languages that tokenizers split finely.
    if chr(byte) in f"jkqxz{string.ascii_uppercase}{string.digits}":
        return 19
    return 5 if chr(byte) in f" {string.ascii_lowercase}" else 12


_WEIGHTS = bytes(map(_twentieths, range(256)))


def bytes_tokens(data: bytes) -> int:
    return -(-sum(data.translate(_WEIGHTS)) // 20)


def text_tokens(text: str) -> int:
    return bytes_tokens(text.encode(errors="replace"))
