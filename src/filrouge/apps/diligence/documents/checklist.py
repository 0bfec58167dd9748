"""A checklist of contract items: a table, lines with tick boxes, or `item: yes` lines."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from filrouge import InvalidInput
from filrouge.apps.diligence.documents.files import File, opening_bytes, refuse_large, saved_on
from filrouge.apps.diligence.facts import Line
from filrouge.kit.tables import BadCell, fold, read_table, read_text

Answer = Literal["met", "missing", "unanswered", "not_applicable"]

MAX_ITEMS = 500
_COLUMNS = {
    "item": [
        "item", "clause", "requirement", "control", "check", "question", "élément", "exigence",
        "critère", "point", "contrôle", "libellé", "name", "nom", "description",
    ],
    "status": [
        "status", "statut", "present", "présente", "met", "answer", "réponse", "état", "conforme",
        "compliant", "done", "fait", "ok", "result", "résultat", "value",
    ],
}  # fmt: skip
_WORDS: dict[Answer, str] = {
    "met": "yes y oui o true vrai 1 x ok done fait met pass present presente signed signe conforme"
    " compliant ✓ ✔ ✅ ☑ ☒",
    "missing": "no n non false faux 0 ko fail missing manquant manquante absent absente notmet"
    " nonconforme noncompliant partial partiel ✗ ✘ ❌ ☐",
    "unanswered": "? - unknown inconnu pending encours todo afaire tocheck averifier",
    "not_applicable": "na notapplicable nonapplicable sansobjet so",
}
_ANSWERS = {word: answer for answer, words in _WORDS.items() for word in words.split()}
_BOX = re.compile(r"\s*(?:[-*+]\s*|\d+[.)]\s*)?(?:\[([ xX]?)\]|([☐☑☒]))\s*([^\s,;].*)")


class Item(BaseModel):
    """One line of a checklist, and its answer."""

    text: Line
    answer: Answer


class Checklist(File):
    """The contract items that the buyer has asked for."""

    items: list[Item]


def read_checklist(path: Path) -> Checklist:
    refuse_large(path)
    is_workbook = opening_bytes(path).startswith(b"PK\x03\x04")
    lines = [] if is_workbook else read_text(path).splitlines()
    items = [
        Item(text=box[3], answer="met" if (box[1] or box[2] or " ") in "xX☑☒" else "missing")
        for box in map(_BOX.match, lines)
        if box
    ]
    items = items or _answered_lines(lines) or _table_items(path)
    if not 0 < len(items) <= MAX_ITEMS:
        raise InvalidInput(f"{path.name} has {len(items)} items: give 1 to {MAX_ITEMS}.")
    return Checklist(name=path.name, date=saved_on(path), items=items)


def _answer(status: str) -> Answer | None:
    status = status.strip().rstrip("\ufe0f")
    return _ANSWERS.get(fold(status) or status or "?")


def _answered_lines(lines: list[str]) -> list[Item]:
    """Empty unless every line is `item: answer`, so that none is dropped."""
    items = []
    for line in lines:
        text, _, status = line.rpartition(":")
        if text and (answer := _answer(status)):
            items.append(Item(text=text.lstrip("-*• "), answer=answer))
        elif line.strip() and not line.startswith("#"):
            return []
    return items


def _table_items(path: Path) -> list[Item]:
    table = read_table(path, columns=_COLUMNS)
    if len(table.columns) < len(_COLUMNS):
        raise InvalidInput(
            f"{path.name} is not a checklist: give a table headed item and status, or lines such "
            "as '- [x] GDPR clause' or 'GDPR clause: yes'."
        )
    items = []
    for row in table.rows:
        status = row["status"]
        if (answer := _answer(status)) is None:
            reason = f"the status {status[:40]!r} is not yes, no, n/a or empty"
            raise BadCell(path.name, row.line, reason)
        if fold(row["item"]) or status:
            items.append(Item(text=row["item"] or f"#{row.line}", answer=answer))
    return items
