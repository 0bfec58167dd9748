"""Readers of a team's questions, from the files that it already has."""

import re
from pathlib import Path

from filrouge.apps.tutor.readers import aiken, anki, apkg
from filrouge.apps.tutor.readers.columns import LABELS
from filrouge.apps.tutor.readers.gift import read_gift
from filrouge.apps.tutor.readers.moodle import read_moodle
from filrouge.apps.tutor.readers.parsed import Parsed
from filrouge.apps.tutor.readers.table import read_question_table
from filrouge.kit.tables import Account, TableOptions, Unreadable, read_text
from filrouge.kit.tables.text import read_bytes
from filrouge.kit.tables.workbook import is_workbook

_READERS = {"gift": read_gift, "aiken": aiken.read_aiken, "moodle": read_moodle}
_SNIFFED_CHARACTERS = 200_000
_GIFT = re.compile(r"\{\s{0,99}([=~#]|(T|F|TRUE|FALSE) ?[}#])|^\$CATEGORY:|^::", re.MULTILINE)
_MOODLE = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.{0,2000}?-->\s*|<!DOCTYPE[^>]*>\s*){0,9}<quiz\b", re.DOTALL
)
_HTML_CARDS = re.compile(r"\{\{c\d+::|<(hr id=|br ?/?>|div\b|img )|\[sound:")


def read_questions(
    path: Path,
    file_format: str | None = None,
    options: TableOptions | None = None,
    answer_is: str | None = None,
) -> Parsed:
    """The questions of a file, and those that had to be skipped. The format is detected."""
    options, suffix = options or TableOptions(), path.suffix.lower()
    account = Account(path.name, labels=dict(LABELS))
    data = read_bytes(path)
    is_package = data.startswith(b"PK") and b"collection.anki2" in data
    if file_format == "apkg" or (not file_format and (is_package or suffix == ".apkg")):
        account.format = "apkg"
        return apkg.read_apkg(data, account, options)
    if file_format == "table" or (not file_format and is_workbook(data)):
        return read_question_table(path, options, answer_is)
    text = read_text(path, options.encoding, account)
    if file_format := file_format or _detect(suffix, text[:_SNIFFED_CHARACTERS]):
        account.format = file_format
        with account.attached():
            if file_format == "anki":
                return anki.read_anki(text, account, options)
            return _READERS[file_format](text, account)
    try:
        return read_question_table(path, options, answer_is)
    except Unreadable as error:
        told = error.message
        if suffix in (".csv", ".tsv") or not told.flags:
            raise
        flags = (*told.flags, "--format gift|aiken|anki")
        raise (error.account or account).refusal(told.english, told.french, *flags) from None


def _detect(suffix: str, start: str) -> str | None:
    if _MOODLE.match(start) or (suffix == ".xml" and "<quiz" in start):
        return "moodle"
    if suffix in (".gift", ".aiken"):
        return suffix[1:]
    if anki.find_headers(start):
        return "anki"
    if suffix in (".csv", ".tsv"):
        return None
    if aiken.ANSWER_LINE.search(start) and aiken.CHOICE_LINE.search(start):
        return "aiken"
    if _GIFT.search(start):
        return "gift"
    # Before 2022, Anki wrote no header lines.
    first = start.partition("\n")[0].casefold()
    has_header = re.match(r'"?(question|front|recto|word|mot|term|id)\b"?\t', first)
    return "anki" if "\t" in first and not has_header and _HTML_CARDS.search(start) else None
