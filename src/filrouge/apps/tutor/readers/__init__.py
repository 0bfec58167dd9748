"""Readers of a team's questions, from the files that it already has."""

import re
from pathlib import Path

from filrouge.apps.tutor.readers import aiken, anki
from filrouge.apps.tutor.readers.gift import read_gift
from filrouge.apps.tutor.readers.parsed import Parsed
from filrouge.apps.tutor.readers.table import read_question_table
from filrouge.errors import InvalidInput
from filrouge.kit.tables import TableOptions, read_text

_READERS = {"gift": read_gift, "aiken": aiken.read_aiken, "anki": anki.read_anki}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SNIFFED_CHARACTERS = 200_000
_GIFT = re.compile(r"\{\s{0,99}([=~#]|(T|F|TRUE|FALSE) ?[}#])|^\$CATEGORY:|^::", re.MULTILINE)


def read_questions(
    path: Path, file_format: str | None = None, options: TableOptions | None = None
) -> Parsed:
    """The questions of a file, and those that had to be skipped. The format is detected."""
    options = options or TableOptions()
    if file_format == "table" or (not file_format and path.suffix.lower() in _WORKBOOKS):
        return read_question_table(path, options)
    text = read_text(path, options.encoding)
    if file_format := file_format or _detect(path.suffix.lower(), text[:_SNIFFED_CHARACTERS]):
        return _READERS[file_format](text)
    try:
        return read_question_table(path, options)
    except InvalidInput as error:
        if path.suffix.lower() in (".csv", ".tsv") or not text.strip():
            raise
        raise InvalidInput(
            f"{error} If it is not a table, give --format gift|aiken|anki."
        ) from None


def _detect(suffix: str, start: str) -> str | None:
    if suffix in (".gift", ".aiken"):
        return suffix[1:]
    if anki.find_headers(start):
        return "anki"
    if suffix in (".csv", ".tsv"):
        return None
    if aiken.ANSWER_LINE.search(start) and aiken.CHOICE_LINE.search(start):
        return "aiken"
    return "gift" if _GIFT.search(start) else None
