"""The box codes of the French tax forms: 2050 to 2053, and the simplified 2033."""

import re
from collections.abc import Sequence

from filrouge.apps.diligence.documents.balance_sheet.vocabulary import is_figure
from filrouge.kit.tables import Row

ITEMS = {
    # 2050 and 2051
    "CJ": "current_assets", "CO": "total_assets", "DD": "legal_reserve",
    "DE": "statutory_reserves", "DF": "regulated_reserves", "DG": "other_reserves",
    "DH": "carried_forward", "DI": "net_income", "DL": "equity", "DO": "other_equity",
    "DR": "provisions", "EC": "total_liabilities", "ED": "translation", "EE": "total_funding",
    "EG": "current_liabilities",
    # 2052 and 2053
    "FL": "revenue", "GG": "ebit", "HN": "net_income",
    # 2033-A
    "096": "current_assets", "110": "total_assets", "126": "legal_reserve",
    "130": "regulated_reserves", "132": "other_reserves", "134": "carried_forward",
    "136": "net_income", "142": "equity", "154": "provisions", "176": "total_liabilities",
    "180": "total_funding", "195": "long_debts",
    # 2033-B, which has no total of sales
    "210": "sales", "214": "sales", "218": "sales", "270": "ebit", "310": "net_income",
}  # fmt: skip
# The assets' boxes are gross. The net has no box: it is the gross less this one.
DEPRECIATION = {"CJ": "CK", "CO": "1A", "096": "098", "110": "112"}
# On 2033, the boxes that follow another's amount on one row.
_FOLLOWS = {"098": "096", "112": "110", "210": "209", "214": "215", "218": "217"}
_LETTERS = re.compile(r"[A-Z0-9][A-Z]")
_FEWEST = 3

Boxes = dict[int, str]  # a row's codes, by column


def boxes_in(rows: Sequence[Row]) -> list[Boxes]:
    """Each row's boxes. None at all, unless the rows are those of a form."""
    for find, anchors in ((_lettered, {"CO", "DL", "EE", "FL"}), (_numbered, {"110", "180"})):
        boxes = [find(row) for row in rows]
        codes = {code for found in boxes for code in found.values()}
        # An amount in thousands can look like a box of 2033, but not so many of them.
        fewest = 2 if find is _lettered else _FEWEST
        if len(codes & ITEMS.keys()) >= fewest and codes & anchors:
            return boxes
    return [{} for _ in rows]


def _lettered(row: Row) -> Boxes:
    return {i: cell for i, cell in enumerate(row.cells) if _LETTERS.fullmatch(cell)}


def _numbered(row: Row) -> Boxes:
    """A number is a box if it comes first after words, and something may follow it."""
    boxes: Boxes = {}
    after_words = True
    for column, cell in enumerate(row.cells[:-1]):
        code = cell.removesuffix(".0").zfill(3)  # a spreadsheet drops the zero of 096
        is_own_amount = column - 1 in boxes
        follows = _FOLLOWS.get(code) in boxes.values() and not is_own_amount
        leads = after_words and (not boxes or code in ITEMS or code in _FOLLOWS.values())
        # A row that starts with its code has its words, then its amounts.
        if (
            cell
            and re.fullmatch(r"[0-3]\d\d", code)
            and (follows or leads)
            and not _led(boxes, row)
        ):
            boxes[column] = code
        if cell:
            after_words = not is_figure(cell)
    return boxes


def _led(boxes: Boxes, row: Row) -> bool:
    first = min(boxes, default=None)
    if first is None or any(row.cells[:first]):
        return False
    return bool(row[first + 1]) and not is_figure(row[first + 1])
