"""The rows of one sheet of an .xlsx, .xls or .ods workbook, as text."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from filrouge.errors import InvalidInput
from filrouge.kit.tables.account import Account
from filrouge.kit.tables.expansion import Allowance, Archive, check_size
from filrouge.kit.tables.formats import foreign_archive
from filrouge.kit.tables.headers import Aliases, fold, known_names
from filrouge.kit.tables.messages import Unreadable, empty, listed
from filrouge.kit.tables.records import SAMPLE_ROWS, Record
from filrouge.kit.tables.sheets import Sheet
from filrouge.kit.tables.xlsx import xlsx_sheets

ZIP_MAGIC = b"PK\x03\x04"
XLS_MAGIC = b"\xd0\xcf\x11\xe0"


def is_workbook(head: bytes) -> bool:
    return head.startswith((ZIP_MAGIC, XLS_MAGIC))


def read_sheet(
    data: bytes,
    name: str,
    sheet: str | None,
    aliases: Aliases,
    account: Account | None = None,
    packed_size: int | None = None,
) -> tuple[list[Record], str, list[str]]:
    """The rows that are not blank, their sheet's name, and the names of the other sheets.

    `packed_size` is that of the file, if `data` was unpacked from it.
    """
    account = account or Account(name)
    with _understood(name):
        account.format, sheets = _sheets(data, Allowance(name, packed_size or len(data)))
        account.other_sheets = [each.title for each in sheets]
        chosen = _choose(sheets, name, sheet, aliases)
        others = [other.title for other in sheets if other is not chosen]
        account.sheet, account.other_sheets = chosen.title, others
        chosen.check()
        return list(_filled_records(chosen, name)), chosen.title, others


def _sheets(data: bytes, allowance: Allowance) -> tuple[str, list[Sheet]]:
    if data.startswith(XLS_MAGIC):
        from filrouge.kit.tables.xls import xls_sheets

        return "xls", xls_sheets(data, allowance)
    archive = Archive(data, allowance)
    members = archive.namelist()
    if any(re.fullmatch(r"xl/workbook.*\.xml", member) for member in members):
        return "xlsx", xlsx_sheets(archive, allowance)
    if "mimetype" in members and b"opendocument.spreadsheet" in archive.raw("mimetype"):
        from filrouge.kit.tables.ods import ods_sheets

        return "ods", ods_sheets(archive, allowance)
    raise foreign_archive(allowance.name, members)


@contextmanager
def _understood(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # styles that it would not save
            yield
    except InvalidInput:
        raise
    except Exception as error:  # the libraries let out whatever their parsers raise
        cause = error.__cause__ or error  # openpyxl wraps a ValueError, which ours are
        if isinstance(cause, InvalidInput):
            raise cause from None
        raise Unreadable(
            f"{name} is a damaged or password-protected workbook ({cause!s:.200}).",
            f"{name} est un classeur endommagé ou protégé par mot de passe ({cause!s:.200}).",
        ) from error


def _choose(sheets: list[Sheet], name: str, wanted: str | None, aliases: Aliases) -> Sheet:
    if not sheets:
        raise empty(name)
    titles = listed(sheet.title for sheet in sheets)
    if wanted:
        named = [s for s in sheets if s.title == wanted]
        named += [s for s in sheets if fold(s.title) == fold(wanted)]
        named += [s for number, s in enumerate(sheets, 1) if str(number) == wanted]
        if not named:
            raise Unreadable(
                f"{name} has no sheet {wanted!r}. Its sheets: {titles}.",
                f"{name} n’a pas de feuille {wanted!r}. Ses feuilles : {titles}.",
                "--sheet NAME",
            )
        return named[0]
    visible = [sheet for sheet in sheets if sheet.visible] or sheets
    if len(visible) == 1:
        return visible[0]
    samples = [list(islice(_filled_records(sheet, name), SAMPLE_ROWS)) for sheet in visible]
    known = [known_names(sample, aliases) if len(sample) > 1 else 0 for sample in samples]
    if max(known) > 1 and known.count(max(known)) > 1:
        raise Unreadable(
            f"Several sheets of {name} fit: {titles}.",
            f"Plusieurs feuilles de {name} conviennent : {titles}.",
            "--sheet NAME",
        )
    sizes = [sum(bool(cell) for record in sample for cell in record.cells) for sample in samples]
    return visible[max(range(len(visible)), key=lambda i: (known[i], sizes[i]))]


def _filled_records(sheet: Sheet, name: str) -> Iterator[Record]:
    rows = width = 0
    for record in sheet.records():
        while record.cells and not record.cells[-1]:
            record.cells.pop()
        if not record.blank:
            rows, width = rows + 1, max(width, len(record.cells))
            check_size(name, rows, width)
            yield record
