"""Sanctions lists in use: the App's own, the database's, and those given for one supplier."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from google.adk import Context
from pydantic import BaseModel, TypeAdapter, computed_field

from filrouge import InvalidInput, Store
from filrouge.apps.diligence.archive import SCHEMA, Archive, digest_of
from filrouge.apps.diligence.documents.sanctions import SanctionsList
from filrouge.apps.diligence.documents.sanctions.entries import OLD_AFTER_DAYS, age_of, join_aliases
from filrouge.apps.diligence.facts import fact
from filrouge.apps.diligence.keys import ListsReference
from filrouge.apps.diligence.screening import Screen

_LISTS = TypeAdapter(list[SanctionsList])
_CACHED = 4


def pack(lists: Sequence[SanctionsList]) -> tuple[ListsReference, str]:
    content = _LISTS.dump_json(list(lists)).decode()
    reference = ListsReference(digest=digest_of(content), files=[each.name for each in lists])
    return reference, content


class KeptList(BaseModel):
    """A list in the database, without its entries."""

    name: str
    date: str
    """Its own, or empty."""
    kept_on: str
    entries: int
    names: int
    unread: int
    """How many parts of it were not understood."""
    publisher: str = ""
    """The key of the official list that it was fetched as."""
    digest: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def is_old(self) -> bool:
        return (age_of(self.date, date.today()) or 0) > OLD_AFTER_DAYS


@dataclass(frozen=True)
class KeptLists:
    """The lists that the database keeps for every dossier of every user."""

    database: Store | Context
    app_name: str = "diligence"

    async def all(self) -> list[KeptList]:
        query = "SELECT summary FROM diligence_kept_lists WHERE app_name = ? ORDER BY name"
        rows = await SCHEMA.fetch(self.database, query, self.app_name)
        return [KeptList.model_validate_json(row["summary"]) for row in rows]

    async def contents(self) -> list[str]:
        query = "SELECT content FROM diligence_kept_lists WHERE app_name = ? ORDER BY name"
        return [row["content"] for row in await SCHEMA.fetch(self.database, query, self.app_name)]

    async def keep(self, source: SanctionsList, publisher: str = "") -> KeptList:
        """It replaces the list of its name."""
        reference, content = await asyncio.to_thread(pack, [source])
        kept = KeptList(
            name=source.name,
            date=source.date,
            kept_on=date.today().isoformat(),
            entries=len(source.entries),
            names=sum(len(entry.names) for entry in source.entries),
            unread=len(source.unread),
            publisher=publisher,
            digest=reference.digest,
        )
        async with SCHEMA.transaction(self.database) as tx:
            await tx.execute(
                "INSERT INTO diligence_kept_lists VALUES (?, ?, ?, ?) ON CONFLICT (app_name, name)"
                " DO UPDATE SET summary = excluded.summary, content = excluded.content",
                *(self.app_name, source.name, kept.model_dump_json(), content),
            )
        return kept

    async def remove(self, name: str) -> None:
        """By its name, or the key of its publisher."""
        held = await self.all()
        if not (found := next((k for k in held if name in (k.name, k.publisher or k.name)), None)):
            names = ", ".join(each.name for each in held) or "none"
            raise InvalidInput(f"No list is called {name[:200]!r}. The lists are: {names}.")
        async with SCHEMA.transaction(self.database) as tx:
            statement = "DELETE FROM diligence_kept_lists WHERE app_name = ? AND name = ?"
            await tx.execute(statement, self.app_name, found.name)


class Lists:
    """The screens of the sanctions lists in use."""

    def __init__(self, own: Sequence[SanctionsList]) -> None:
        self.digest = pack(own)[0].digest
        self._own = [Screen(own)] if own else []
        self._kept: tuple[str, asyncio.Future[Screen]] | None = None
        self._uploaded: dict[str, Screen] = {}  # by content, so nothing here is any one user's

    async def screens(self, archive: Archive, uploaded: ListsReference | None) -> list[Screen]:
        kept = await self._kept_screen(KeptLists(archive.database, archive.app_name))
        given = [await self._uploaded_screen(archive, uploaded)] if uploaded else []
        return [*self._own, *kept, *given]

    async def _kept_screen(self, kept: KeptLists) -> list[Screen]:
        """The official lists take seconds to index, so dossiers that start together share that."""
        if not (held := await kept.all()):
            return []
        digest = digest_of([each.digest for each in held])
        if not self._holds(digest):
            contents = await kept.contents()
            if not self._holds(digest):
                self._kept = digest, asyncio.ensure_future(asyncio.to_thread(_screen, contents))
        assert self._kept is not None
        indexing = self._kept[1]
        return [indexing.result() if indexing.done() else await asyncio.shield(indexing)]

    def _holds(self, digest: str) -> bool:
        return self._kept is not None and self._kept[0] == digest and not self._kept[1].cancelled()

    async def _uploaded_screen(self, archive: Archive, uploaded: ListsReference) -> Screen:
        screen = self._uploaded.get(uploaded.digest)
        if screen is None:
            contents = [await archive.lists(part) for part in uploaded.parts or [uploaded.digest]]
            if not all(contents):
                raise InvalidInput(f"upload {', '.join(uploaded.files)} again")
            screen = await asyncio.to_thread(_screen, list(filter(None, contents)))
            self._uploaded[uploaded.digest] = screen
            if len(self._uploaded) > _CACHED:
                del self._uploaded[next(iter(self._uploaded))]
        return screen


def _screen(contents: Sequence[str]) -> Screen:
    lists = [each for content in contents for each in _LISTS.validate_json(content)]
    for each in lists:
        # An earlier version dated a list by its upload, and passed over columns in silence.
        if "unread" not in each.model_fields_set:
            each.date = ""
            each.unread = [fact("read_before", each.name, "", list=each.name)]
    join_aliases(lists)
    return Screen(lists)
