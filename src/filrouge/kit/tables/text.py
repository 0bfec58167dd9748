"""Decoding of text files, whatever saved them."""

import codecs
import io
import re
import unicodedata
from pathlib import Path

from filrouge.kit.tables.account import Account
from filrouge.kit.tables.expansion import GZIP_MAGIC, Allowance, gunzip
from filrouge.kit.tables.formats import refuse_binary
from filrouge.kit.tables.messages import Unreadable
from filrouge.kit.tables.options import MAX_BYTES

_BOMS = [  # UTF-32's little-endian mark starts with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
]
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_STRAY = re.compile("[\udc80-\udcff]")
_WINDOWS_1252 = {0xDC00 + n: bytes([n]).decode("cp1252", "replace") for n in range(128, 256)}
_WESTERN = frozenset(
    "àâäáãåæçéèêëíìîïñóòôöõøœúùûüßÀÂÄÁÅÆÇÉÈÊËÍÎÏÑÓÔÖØŒÚÙÛÜ€£¥°²³µ«»‘’“”–—…•©®™×±½¼¿¡§·ºª\xa0"
)
_MISPLACED = re.compile(r"[^\W\d_][À-Þ][a-z]{2}|[a-z][À-Þ]|[à-ÿÀ-Þ]{4}")


def read_text(path: str | Path, encoding: str | None = None, account: Account | None = None) -> str:
    """The text of a file, in Unicode's composed form, with `\\n` line ends and no BOM or NUL.

    The file may be gzipped. `account`, if given, learns that and the encoding.
    """
    with (account or Account(Path(path).name)).attached() as noted:
        return decode_noting(read_unpacked(Path(path), noted)[0], encoding, noted)


def read_unpacked(path: Path, account: Account) -> tuple[bytes, int]:
    """A file's bytes, out of their gzip if they are in one, and the file's own size."""
    data = read_bytes(path)
    if not data.startswith(GZIP_MAGIC):
        return data, len(data)
    account.compression = "gzip"
    return b"".join(gunzip(io.BytesIO(data), Allowance(account.name, len(data)))), len(data)


def read_bytes(path: str | Path) -> bytes:
    path = Path(path)
    try:
        with path.open("rb") as file:
            if (size := path.stat().st_size) <= MAX_BYTES:
                data = file.read(size or MAX_BYTES + 1)  # a pipe has no size
                if len(data) <= MAX_BYTES:
                    return data
    except OSError as error:
        raise Unreadable(
            f"Cannot read {path}: {error.strerror}.", f"{path} est illisible : {error.strerror}."
        ) from error
    raise Unreadable(
        f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB: split it.",
        f"{path.name} dépasse la limite de {MAX_BYTES // 10**6} Mo : scindez-le.",
    )


def decode_noting(data: bytes, encoding: str | None, account: Account) -> str:
    account.encoding = encoding or detect_encoding(data, account.name)
    decoder = decoder_for(account.encoding, forced=bool(encoding))
    text = decode_more(decoder, data, account.name, final=True)
    account.accented = accented_word(text, account.encoding)
    return tidy(text.removeprefix("\ufeff").rstrip("\x1a"))


def accented_word(text: str, encoding: str) -> str | None:
    """The first word that another legacy encoding would show differently."""
    first = None if encoding.lower().startswith("utf") else re.search(r"[^\x00-\x7f\xa0]", text)
    if first is None:
        return None
    around = text[max(first.start() - 20, 0) : first.end() + 20]
    return next(word for word in re.split(r'[\t\n\r ,;|"]', around) if first[0] in word)


def decoder_for(encoding: str, *, forced: bool) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # also refuses codecs that are not for text, such as zlib
    except (LookupError, ValueError):
        raise Unreadable(
            f"The encoding {encoding} is unknown.",
            f"L’encodage {encoding} est inconnu.",
            "--encoding utf-8",
            "--encoding cp1252",
        ) from None
    lenient = not forced and encoding in ("utf-8", "cp1252")
    return codecs.getincrementaldecoder(encoding)("surrogateescape" if lenient else "strict")


def decode_more(decoder: codecs.IncrementalDecoder, data: bytes, name: str, *, final: bool) -> str:
    try:
        text = decoder.decode(data, final)
    except UnicodeError as error:
        raise Unreadable(
            f"{name} is cut short or in another encoding ({error}).",
            f"{name} est tronqué ou dans un autre encodage ({error}).",
            "--encoding",
        ) from None
    # Lines that a Windows program added to a UTF-8 file.
    return text if text.isascii() else _STRAY.sub(lambda m: _WINDOWS_1252[ord(m[0])], text)


def tidy(text: str) -> str:
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.replace("\0", ""))


def detect_encoding(data: bytes, name: str) -> str:
    """The encoding of a file, or of its first bytes."""
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return encoding
    refuse_binary(data, name)
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) / 8, 10 * min(even, odd), 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    if len(_CONTROL.findall(head)) > max(2, len(head) / 50):
        raise Unreadable(
            f"{name} is not a text file, or its encoding is unusual.",
            f"{name} n’est pas un fichier texte, ou son encodage est inhabituel.",
            "--encoding",
        )
    if data.isascii():
        return "utf-8"
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(data, len(data) < 4096)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    strays = len(data) - len(text.encode("utf-8", "ignore"))
    return "utf-8" if strays * 2 <= beyond_ascii else _legacy_encoding(data, name)


def _legacy_encoding(data: bytes, name: str) -> str:
    first = re.search(rb"[\x80-\xff]", data)
    start = data.rfind(b"\n", 0, first.start()) + 1 if first else 0
    sample = data[start : start + 200_000]
    # Statistical detectors take short Western files for Baltic or Central European ones, so
    # what Excel writes on Windows, on a Mac and for MS-DOS is tried first.
    scores = {e: _western(sample.decode(e, "replace")) for e in ("cp1252", "mac_roman", "cp850")}
    best = max(scores, key=scores.__getitem__)
    if scores["cp1252"] >= 0.8:
        return "cp1252"
    if scores[best] >= 0.9:
        return best

    from charset_normalizer import from_bytes

    guess = from_bytes(sample[: sample.rfind(b"\n") + 1] or sample).best()
    if guess is None or not (guess.coherence or guess.multi_byte_usage):
        raise Unreadable(
            f"{name} is not UTF-8, and its encoding cannot be told.",
            f"{name} n’est pas en UTF-8, et son encodage ne se devine pas.",
            "--encoding cp1252",
        )
    return guess.encoding


def _western(text: str) -> float:
    """The share of non-ASCII characters that a Western European text would have there."""
    special = [character for character in text if not character.isascii()]
    usual = sum(character in _WESTERN for character in special)
    return (usual - len(_MISPLACED.findall(text))) / max(len(special), 1)
