"""A checklist of contract items: a table, lines with tick boxes, or `item: yes` lines."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from filrouge.apps.diligence.documents.files import File, opening_bytes, refuse_large, saved_on
from filrouge.apps.diligence.facts import Line
from filrouge.kit.tables import Account, BadCell, TableOptions, fold, read_table, read_text
from filrouge.kit.tables.messages import listed
from filrouge.kit.tables.workbook import is_workbook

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
_ODD_BOX = re.compile(r"\s*(?:[-*+]\s*|\d+[.)]\s*)?\[[^\]]{1,3}\]\s+(\S.*)")
_MARKS = {"met": "✓", "missing": "✗", "unanswered": "?", "not_applicable": "n/a"}
_LABELS = {"item": ("item", "élément"), "status": ("status", "statut")}


class Item(BaseModel):
    """One line of a checklist, and its answer."""

    text: Line
    answer: Answer


class Checklist(File):
    """The contract items that the buyer has asked for."""

    items: list[Item]


def read_checklist(
    path: Path, options: TableOptions | None = None, accounts: list[Account] | None = None
) -> Checklist:
    """`accounts` receives the account of the reading."""
    refuse_large(path)
    options, account = options or TableOptions(), Account(path.name, "text", labels=dict(_LABELS))
    is_text = not is_workbook(opening_bytes(path))
    lines = read_text(path, options.encoding, account).splitlines() if is_text else []
    items = _ticked_lines(lines, account) or _answered_lines(lines)
    account.rows = len(items)
    if not items:
        items, account = _table_items(path, options)
    if not 0 < len(items) <= MAX_ITEMS:
        raise account.refusal(
            f"{path.name} has {len(items)} items: give 1 to {MAX_ITEMS}.",
            f"{path.name} compte {len(items)} points : donnez-en de 1 à {MAX_ITEMS}.",
        )
    account.show(["item", "status"], ((item.text, _MARKS[item.answer]) for item in items))
    if accounts is not None:
        accounts.append(account)
    return Checklist(name=path.name, date=saved_on(path), items=items)


def _ticked_lines(lines: list[str], account: Account) -> list[Item]:
    """Empty unless a line has a tick box. A line `item: answer` among them counts too."""
    if not any(map(_BOX.match, lines)):
        return []
    items = []
    for number, line in enumerate(lines, 1):
        if box := _BOX.match(line):
            ticked = (box[1] or box[2] or " ") in "xX☑☒"
            items.append(Item(text=box[3], answer="met" if ticked else "missing"))
        elif not line.rstrip().endswith(":") and (answered := _answered_lines([line])):
            items += answered
        elif odd := _ODD_BOX.match(line):
            items.append(Item(text=odd[1], answer="unanswered"))
        elif line.strip():
            account.skipped.add("note", number)
    return items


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


def _table_items(path: Path, options: TableOptions) -> tuple[list[Item], Account]:
    table = read_table(path, options, columns=_COLUMNS, labels=_LABELS)
    if len(table.columns) < len(_COLUMNS):
        raise table.account.refusal(
            f"{path.name} is not a checklist: give a table headed item and status, or lines such "
            f"as '- [x] GDPR clause' or 'GDPR clause: yes'. Its headers: {listed(table.header)}.",
            f"{path.name} n’est pas une liste de contrôle : donnez un tableau à colonnes élément "
            f"et statut, ou des lignes comme « RGPD : oui ». En-têtes : {listed(table.header)}.",
            "--column item=HEADER",
            "--column status=HEADER",
        )
    items = []
    with table.account.attached():
        for row in table.rows:
            status = row["status"]
            if (answer := _answer(status)) is None:
                english = f"the status {status[:40]!r} is not yes, no, n/a or empty"
                french = f"le statut {status[:40]!r} n’est ni oui, ni non, ni n/a, ni vide"
                raise BadCell(path.name, row.line, english, french, f"--skip-row {row.line}")
            if fold(row["item"]) or status:
                items.append(Item(text=row["item"] or f"#{row.line}", answer=answer))
            else:
                table.account.skip("empty", row.line)
    return items, table.account
