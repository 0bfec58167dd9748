"""The sheets of an OpenDocument workbook, streamed by lxml to odfdo a row at a time."""

import re
from typing import Any

from lxml import etree  # type: ignore[import-untyped]
from odfdo import Cell, Element

from filrouge.kit.tables.expansion import Allowance, Archive, check_size
from filrouge.kit.tables.records import Record
from filrouge.kit.tables.sheets import Sheet, cell_text

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}"
    for part in ("office", "style", "table", "text")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")


def ods_sheets(archive: Archive, allowance: Allowance) -> list[Sheet]:
    sheets: list[Sheet] = []
    hidden_styles = set()
    records: list[Record] = []
    line = 1
    with archive.open("content.xml") as content:
        # Any namespace, as `Archive` counts on every row being dropped.
        tags = [f"{_TABLE}table", f"{_STYLE}table-properties", "{*}table-row", "{*}row", "{*}si"]
        for _, node in etree.iterparse(content, tag=tags, resolve_entities=False):
            if node.tag == f"{_TABLE}table-row":
                times = _count(node, f"{_TABLE}number-rows-repeated")
                if cells := _cells(node, allowance):
                    check_size(allowance.name, line + times - 1, 1)
                    allowance.spend(times * (len(cells) + sum(map(len, cells))))
                    records += (Record(line + n, cells.copy()) for n in range(times))
                line += times
            elif node.tag == f"{_TABLE}table":
                visible = node.get(f"{_TABLE}style-name") not in hidden_styles
                sheets.append(Sheet(node.get(f"{_TABLE}name", ""), visible, records.copy))
                records, line = [], 1
            elif node.get(f"{_TABLE}display") == "false":
                hidden_styles.add(node.getparent().get(f"{_STYLE}name"))
            node.clear()
    return sheets


def _cells(row: Any, allowance: Allowance) -> list[str]:
    """A row up to its last value. Empty cells are often repeated to the sheet's edge."""
    cells: list[str] = []
    gap = 0
    for node in row.iterchildren(*_CELLS):
        times = _count(node, f"{_TABLE}number-columns-repeated")
        if text := _text(node, allowance):
            check_size(allowance.name, 1, len(cells) + gap + times)
            cells += [""] * gap + [text] * times
        gap = 0 if text else gap + times
    return cells


def _text(node: Any, allowance: Allowance) -> str:
    kind = node.get(f"{_OFFICE}value-type")
    if kind is None and not len(node):
        return ""
    if kind in ("float", "percentage", "currency") and node.get(_CALC_TYPE) != "error":
        shown = "".join(node.itertext())
        zeros = (
            re.sub(r"\D", "", shown) if re.fullmatch(r"0\d+([ .-]\d\d+){2,}|0\d+", shown) else ""
        )
        return cell_text(float(node.get(f"{_OFFICE}value")), "0" * len(zeros))
    allowance.spend(sum(_count(spaces, f"{_TEXT}c") for spaces in node.iter(f"{_TEXT}s")))
    cell = Element.from_tag(node)
    if kind in ("date", "boolean") and isinstance(cell, Cell):
        return cell_text(cell.get_value())
    paragraphs = map(Element.from_tag, node.iterchildren(f"{_TEXT}p"))
    text = "\n".join(paragraph.inner_text for paragraph in paragraphs)
    return cell_text(text or node.get(f"{_OFFICE}string-value", ""))


def _count(node: Any, attribute: str) -> int:
    return max(int(node.get(attribute, 1)), 1)
