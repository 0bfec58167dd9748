"""Bounds on what a file expands to: unzipped, parsed, and with every shared text in its cells."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from copy import copy
from typing import IO, Any
from xml.parsers import expat

from filrouge.kit.tables.messages import Unreadable
from filrouge.kit.tables.options import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS

GZIP_MAGIC = b"\x1f\x8b"
ALWAYS_ALLOWED = 10_000_000
MAX_RATIO = 200
_MOST_HELD = 200_000  # XML elements that a parser keeps in memory, besides finished rows
_MOST_ITEMS = 3_000_000
_ITEMS = ("row", "si", "table-row")  # parsers drop what these hold once they end


class Allowance:
    """The bytes that a file of a given size may still expand to."""

    def __init__(self, name: str, size: int, most: int | None = None) -> None:
        self.name = name
        self.limit = self.left = min(ALWAYS_ALLOWED + MAX_RATIO * size, most or MAX_BYTES)

    def spend(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            size = self.limit // 10**6
            raise Unreadable(
                f"{self.name} expands to over the limit of {size} MB for a file of its size. "
                "Save it as plain CSV, or split it.",
                f"{self.name} dépasse, une fois déployé, la limite de {size} Mo pour un fichier "
                "de sa taille. Enregistrez-le en CSV simple, ou scindez-le.",
            )


def check_size(name: str, rows: int, width: int) -> None:
    if rows > MAX_ROWS or width > MAX_COLUMNS or rows * width > MAX_CELLS:
        raise Unreadable(
            f"{name} is over the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or "
            f"{MAX_CELLS:,} cells.",
            f"{name} dépasse la limite de {MAX_ROWS} lignes, {MAX_COLUMNS} colonnes ou "
            f"{MAX_CELLS // 10**6} millions de cellules.",
        )


def gunzip(file: IO[bytes], allowance: Allowance) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as unpacked:
            while data := unpacked.read(1 << 20):
                allowance.spend(len(data))
                yield data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Unreadable(
            f"{allowance.name} is a gzip file that is damaged or cut short ({error}).",
            f"{allowance.name} est un fichier gzip endommagé ou tronqué ({error}).",
        ) from None


class Archive(zipfile.ZipFile):
    """A workbook's zip file, which gives a parser no more XML than it can hold."""

    def __init__(self, data: bytes, allowance: Allowance) -> None:
        super().__init__(io.BytesIO(data))
        self._name = allowance.name
        # Only these two methods stop unpacking at a member's declared size.
        if any(member.compress_type not in (0, zipfile.ZIP_DEFLATED) for member in self.filelist):
            raise zipfile.BadZipFile("unusual compression")
        # Apart from what the cells will spend, which are the same bytes once parsed.
        copy(allowance).spend(sum(member.file_size for member in self.filelist))

    def raw(self, name: Any) -> bytes:
        with super().open(name) as member:
            return member.read(self.getinfo(name).file_size)

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        """A part that is parsed whole, such as the styles."""
        data = self.raw(name)
        if data.count(b"<") - data.count(b"</") > _MOST_HELD:
            raise _too_intricate(self._name)
        return data

    def open(self, name: Any, *args: Any, **kwargs: Any) -> Any:
        """A part that is parsed row by row."""
        return _CountedXml(super().open(name), self._name)


class _CountedXml(io.RawIOBase):
    """A stream of XML that counts the elements which its reader will be holding."""

    def __init__(self, member: IO[bytes], name: str) -> None:
        self._member, self._name = member, name
        self._held = self._items = 0
        self._held_before: list[int] = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.EntityDeclHandler = self._entity

    def read(self, size: int = -1) -> bytes:
        data = self._member.read(size)
        self._parser.Parse(data)
        return data

    def close(self) -> None:
        self._member.close()
        super().close()

    def _start(self, tag: str, _: object) -> None:
        if tag.rpartition(":")[2] in _ITEMS:
            self._held_before.append(self._held)
            self._items += 1
        self._held += 1
        if self._held > _MOST_HELD or self._items > _MOST_ITEMS:
            raise _too_intricate(self._name)

    def _end(self, tag: str) -> None:
        if tag.rpartition(":")[2] in _ITEMS:
            self._held = self._held_before.pop()

    def _entity(self, *_: object) -> None:
        raise ValueError("it declares XML entities")


def _too_intricate(name: str) -> Unreadable:
    return Unreadable(
        f"{name} is over the limit on styles, links and other XML elements. Save it as CSV.",
        f"{name} dépasse la limite de styles, liens et autres éléments XML. Enregistrez-le en CSV.",
    )
