"""A supplier's documents. They outlast a dossier, and count in every later one."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from filrouge import InvalidInput, Store
from filrouge.apps.diligence import keys
from filrouge.apps.diligence.archive import MINE, SCHEMA, Archive, digest_of, filed_under
from filrouge.apps.diligence.documents import BalanceSheet, Checklist, Documents, Notes
from filrouge.apps.diligence.documents.balance_sheet.telling import table_of
from filrouge.apps.diligence.keys import Dossier, ListsReference
from filrouge.apps.diligence.report import Accounts
from filrouge.apps.diligence.wording import reworded

MAX_DOCUMENTS = 20  # of one supplier
Kind = Literal["balance_sheet", "checklist", "notes", "sanctions"]
Content = BalanceSheet | Checklist | Notes | ListsReference
_SHAPES: dict[Kind, type[Content]] = {
    "balance_sheet": BalanceSheet,
    "checklist": Checklist,
    "notes": Notes,
    "sanctions": ListsReference,
}
_ONE_ONLY = ("balance_sheet", "checklist")


class Paper(BaseModel):
    """A document, as the page and the command list it."""

    name: str
    kind: Kind
    accounts: Accounts | None = None
    problems: list[str] = []


@dataclass(frozen=True)
class Filed:
    """One document, as it was understood."""

    content: Content

    @property
    def kind(self) -> Kind:
        return next(kind for kind, shape in _SHAPES.items() if isinstance(self.content, shape))

    @property
    def name(self) -> str:
        content = self.content
        return ", ".join(content.files) if isinstance(content, ListsReference) else content.name

    @property
    def digest(self) -> str:
        return digest_of(self.content.model_dump_json())[:16]

    def described(self, lang: str) -> Paper:
        paper = Paper(name=self.name, kind=self.kind)
        if isinstance(sheet := self.content, BalanceSheet):
            paper.accounts = table_of(sheet, lang)
            paper.problems = [reworded(each, lang).text for each in sheet.problems()]
        return paper


def owner_of(dossier: Dossier | None, session_id: str, demo: bool) -> str:
    """Whose a conversation's documents are: its own, until it has a SIREN."""
    if dossier and dossier.number:
        return filed_under(dossier.supplier.siren, demo if dossier.demo is None else dossier.demo)
    return f"session:{session_id}"


def owner_in(state: Mapping[str, Any], session_id: str) -> str:
    stored = state.get(keys.DOSSIER.name)
    dossier = Dossier.model_validate(stored) if stored else None
    return owner_of(dossier, session_id, bool(state.get(keys.DEMO.name)))


@dataclass(frozen=True)
class Folder:
    """The documents that one user holds on one supplier."""

    archive: Archive
    owner: str

    async def documents(self) -> list[Filed]:
        rows = await self.archive.rows(
            f"SELECT kind, content FROM diligence_documents WHERE {MINE} AND owner = ?"
            " ORDER BY added_at",
            self.owner,
        )
        return [Filed(_SHAPES[row["kind"]].model_validate_json(row["content"])) for row in rows]

    async def add(self, new: Filed) -> None:
        """It replaces a file of its name and, if it is accounts or a checklist, of its kind."""
        where = (self.archive.app_name, self.archive.user_id, self.owner)
        held = f"diligence_documents WHERE {MINE} AND owner = ?"
        async with SCHEMA.transaction(self.archive.database) as tx:
            sole = new.kind if new.kind in _ONE_ONLY else ""
            await tx.execute(
                f"DELETE FROM {held} AND (name = ? OR kind = ?)", *where, new.name, sole
            )
            if len(await tx.fetch(f"SELECT name FROM {held}", *where)) >= MAX_DOCUMENTS:
                raise InvalidInput(f"A supplier has at most {MAX_DOCUMENTS} files: remove one.")
            await tx.execute(
                "INSERT INTO diligence_documents VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT"
                " (app_name, user_id, owner, name) DO UPDATE SET kind = excluded.kind,"
                " content = excluded.content",
                *(*where, new.name, new.kind, new.content.model_dump_json(), time.time()),
            )

    async def find(self, name: str) -> Filed:
        held = await self.documents()
        if found := next((each for each in held if each.name == name), None):
            return found
        names = ", ".join(each.name for each in held) or "none"
        raise InvalidInput(f"This supplier has no document {name[:200]!r}. It has: {names}.")

    async def remove(self, name: str) -> None:
        await self.archive.write(
            f"DELETE FROM diligence_documents WHERE {MINE} AND owner = ? AND name = ?",
            *(self.owner, name),
        )

    async def move(self, document: Filed, owner: str) -> None:
        if owner != self.owner:
            await Folder(self.archive, owner).add(document)
            await self.remove(document.name)

    async def take_in(self, state: Mapping[str, Any]) -> None:
        """File what trusted code has put in a conversation's state."""
        known = set(state.get(keys.FILED.name) or ())
        for document in _given_in(state):
            if document.digest not in known:
                await self.add(document)

    async def as_state(self) -> dict[str, Any]:
        """The keys by which a conversation's next run reads these documents."""
        held, documents, lists = await self.documents(), Documents(), []
        for content in (each.content for each in held):
            if isinstance(content, ListsReference):
                lists.append(content)
            elif isinstance(content, Notes):
                documents.notes.append(content)
            else:
                setattr(documents, Filed(content).kind, content)
        parts = [each.digest for each in lists]
        files = [name for each in lists for name in each.files]
        joined = ListsReference(digest=digest_of(parts), files=files, parts=parts)
        return {
            keys.DOCUMENTS.name: documents.model_dump(mode="json"),
            keys.SANCTIONS.name: joined.model_dump() if lists else None,
            keys.FILED.name: [each.digest for each in held],
        }


def _given_in(state: Mapping[str, Any]) -> Iterator[Filed]:
    documents = Documents.model_validate(state.get(keys.DOCUMENTS.name) or {})
    given = (documents.balance_sheet, documents.checklist, *documents.notes)
    yield from (Filed(content) for content in given if content)
    if stored := state.get(keys.SANCTIONS.name):
        reference = ListsReference.model_validate(stored)
        if not reference.parts:  # else it was put together from this folder
            yield Filed(reference)


async def forget_unfiled(store: Store, *, app_name: str, user_id: str, session_id: str) -> None:
    """Remove the documents of a deleted conversation that never had a supplier."""
    await Archive(store, app_name, user_id).write(
        f"DELETE FROM diligence_documents WHERE {MINE} AND owner = ?",
        owner_of(None, session_id, False),
    )
