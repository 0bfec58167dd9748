"""Running dossiers from trusted code: a command, a server, a script."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.adk import Event
from google.adk.apps import App

from filrouge import ConversationRunner, Store, TurnTimeout
from filrouge.apps.diligence import keys
from filrouge.apps.diligence.archive import Archive, filed_under
from filrouge.apps.diligence.documents import Documents, read_documents
from filrouge.apps.diligence.documents.sanctions import read_sanctions
from filrouge.apps.diligence.identifiers import Supplier
from filrouge.apps.diligence.keys import Unresolved
from filrouge.apps.diligence.lists import pack
from filrouge.apps.diligence.report import Report
from filrouge.kit.texts import Language


async def attach(
    store: Store,
    *,
    user_id: str,
    app_name: str = "diligence",
    sanctions: Sequence[Path] = (),
    balance_sheet: Path | None = None,
    checklist: Path | None = None,
    notes: Sequence[Path] = (),
) -> dict[str, Any]:
    """Read a conversation's files, and return the `state_delta` that gives them to it.

    They are filed with the supplier at its next run. The delta holds no path, so the files may
    then be deleted.
    """
    documents = await asyncio.to_thread(
        read_documents, balance_sheet=balance_sheet, checklist=checklist, notes=notes
    )
    delta: dict[str, Any] = {keys.DOCUMENTS.name: documents.model_dump(), keys.SANCTIONS.name: None}
    delta[keys.FILED.name] = []
    if sanctions:
        reference, content = await asyncio.to_thread(lambda: pack(read_sanctions(sanctions)))
        await Archive(store, app_name, user_id).keep_lists(reference.digest, content)
        delta[keys.SANCTIONS.name] = reference.model_dump()
    return delta


def report_in(event: Event) -> Report | None:
    """The report that an event publishes, or amends."""
    stored = event.actions.state_delta.get(keys.REPORT.name)
    return Report.model_validate(stored) if isinstance(stored, dict) and "risk" in stored else None


@dataclass(frozen=True)
class Dossiers:
    """One user's dossiers, each in its own conversation."""

    app: App
    store: Store
    user_id: str
    lang: Language = "en"
    demo: bool = False
    timeout_seconds: float = 600
    context_tokens: int | None = None

    @property
    def archive(self) -> Archive:
        return Archive(self.store, self.app.name, self.user_id)

    async def run(
        self,
        supplier: Supplier,
        documents: Documents | None = None,
        on_event: Callable[[Event], None] = lambda event: None,
        *,
        session_id: str | None = None,
        summarise: bool = True,
    ) -> Report | Unresolved:
        """Resume this supplier's interrupted dossier, or open a new one.

        `documents` join those that the supplier has. `summarise` says whether to ask the model.
        """
        asked = filed_under(supplier.key, self.demo)
        session_id = session_id or await self.archive.interrupted(asked)
        given: dict[str, Any] = {
            "lang": self.lang,
            keys.DEMO.name: self.demo,
            keys.SUMMARISE.name: summarise,
            keys.DOCUMENTS.name: (documents or Documents()).model_dump(),
            keys.FILED.name: [],
        }
        published = None
        async with ConversationRunner(
            self.app,
            store=self.store,
            user_id=self.user_id,
            session_id=session_id,
            context_tokens=self.context_tokens,
        ) as conv:
            try:
                async for event in conv.stream(
                    supplier.number or supplier.name,
                    timeout_seconds=self.timeout_seconds,
                    state_delta=given,
                ):
                    if isinstance(event, Event):
                        published = report_in(event) or published
                        on_event(event)
            except TurnTimeout as error:
                if published is None:
                    raise
                published.summary.model_error = str(error)
                return published
            state = await conv.state()
        if unresolved := state.get(keys.UNRESOLVED.name):
            return Unresolved.model_validate(unresolved)
        return Report.model_validate(state[keys.REPORT.name])

    async def latest(self, supplier: Supplier, since: float = 0) -> Report | None:
        """The last report, unless its conversation has been deleted."""
        session_id = await self.archive.finished(filed_under(supplier.key, self.demo), since)
        if session_id is None:
            return None
        session = await self.store.get_session(
            app_name=self.app.name, user_id=self.user_id, session_id=session_id
        )
        report = session.state.get(keys.REPORT.name) if session else None
        return Report.model_validate(report) if report else None
