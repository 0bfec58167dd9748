"""Copies a database of ADK's into a store, in one transaction."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from google.adk.events import Event

from filrouge.events.deltas import Writes, writes_of
from filrouge.events.outline import Outline
from filrouge.events.values import check_name, encode_event
from filrouge.store.admin.adk_keys import KeyLogEntry, settle_scope
from filrouge.store.admin.adk_source import AdkSource, AdkState, event_in, seconds, state_in
from filrouge.store.admin.raw import Progress, open_raw
from filrouge.store.appending import event_row, title_of
from filrouge.store.database import (
    SEQ_MASK,
    Address,
    Database,
    NewEvent,
    Scope,
    Transaction,
    event_row_id,
    scope_of,
)
from filrouge.store.engine import new_token
from filrouge.store.key_cache import start_new_epoch
from filrouge.store.service import address_of


@dataclass
class ImportReport:
    """What an import added, changed on the way, and could not take."""

    conversations: int = 0  # new, or longer than at the last import
    events: int = 0
    keys: int = 0
    already_there: int = 0
    notes: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)


@dataclass
class _AdkConversation:
    """One of ADK's sessions, read and encoded."""

    address: Address
    created: float
    state: AdkState
    events: list[Event] = field(default_factory=list)
    rows: list[NewEvent] = field(default_factory=list)
    writes: list[Writes] = field(default_factory=list)


def _name(address: Address) -> str:
    kinds = ("app", "user", "conversation")
    return ", ".join(f"{k} {name!r:.80}" for k, name in zip(kinds, address, strict=True) if name)


def _entries(conversation: _AdkConversation, known: int) -> Iterator[KeyLogEntry]:
    _, user, session = conversation.address
    for index in range(known, len(conversation.events)):
        event = conversation.events[index]
        responses = event.get_function_responses()
        tool = (responses[0].name or "").replace("\0", "") if len(responses) == 1 else None
        origin = (event.timestamp, user, session, index + 1, event.author.replace("\0", ""), tool)
        yield from (
            KeyLogEntry(key, *origin, text) for key, text in conversation.writes[index].items()
        )


class _Import:
    """One run of the import."""

    def __init__(self, source: AdkSource, tx: Transaction) -> None:
        self._source, self._tx = source, tx
        self._writes: dict[Address, list[KeyLogEntry]] = defaultdict(list)  # until settled
        self.report = ImportReport()

    async def run(self, progress: Progress) -> None:
        done, total = 0, await self._source.count_sessions()
        async for owner, scope in self._source.owners():
            for address in await self._source.sessions(owner) if scope is Scope.USER else ():
                if conversation := await self._read(address):
                    await self._add(conversation)
                progress(done := done + 1, total)
            await self._add_shared(owner, scope)
        await start_new_epoch(self._tx)  # its versions may be older than those that others saw

    @contextlib.contextmanager
    def _or_left_behind(self, what: str) -> Iterator[None]:
        """One damaged row must not keep all the others out."""
        try:
            yield
        except (ValueError, TypeError, RecursionError) as error:
            self.report.left_behind.append(f"{what}: {' '.join(str(error).split()):.200}")

    async def _read(self, address: Address) -> _AdkConversation | None:
        row, event_rows = await self._source.session(address)
        with self._or_left_behind(_name(address)):
            created = seconds(row["create_time"])
            conversation = _AdkConversation(
                address_of(*address), created, state_in(row, Scope.SESSION)
            )
            for theirs in event_rows:
                body, event = encode_event(event_in(theirs))
                conversation.events.append(event)
                conversation.rows.append(event_row(event, body))
                conversation.writes.append(writes_of(event))
            return conversation
        return None

    async def _stored(self, address: Address) -> tuple[int | None, list[str]]:
        rows = await self._tx.fetch(
            "SELECT sid FROM filrouge_sessions"
            " WHERE app_name = ? AND user_id = ? AND session_id = ?"
            + (" FOR UPDATE" if self._tx.dialect == "postgres" else ""),
            *address,
        )
        if not rows:
            return None, []
        sid = rows[0]["sid"]
        events = await self._tx.fetch(
            "SELECT event_id FROM filrouge_events WHERE id BETWEEN ? AND ? ORDER BY id",
            event_row_id(sid, 0),
            event_row_id(sid, SEQ_MASK),
        )
        return sid, [event["event_id"] for event in events]

    async def _add(self, conversation: _AdkConversation) -> None:
        address, events = conversation.address, conversation.events
        sid, stored = await self._stored(address)
        if any(event.id != name for event, name in zip(events, stored, strict=False)):
            self.report.left_behind.append(
                f"{_name(address)}: the store has other events under this name"
            )
            return
        if sid is not None and len(stored) >= len(events):
            self.report.already_there += 1
            return
        await self._add_events(conversation, sid, len(stored))
        for entry in _entries(conversation, len(stored)):
            self._writes[address.scope(scope_of(entry.key))].append(entry)
        await self._settle(
            address, conversation.state, (conversation.created, len(stored)), len(events)
        )
        self.report.conversations += 1
        self.report.events += len(events) - len(stored)

    async def _add_events(
        self, conversation: _AdkConversation, sid: int | None, known: int
    ) -> None:
        address, events = conversation.address, conversation.events
        updated = conversation.state.updated
        title = next(filter(None, map(title_of, events)), None)
        head = (updated, updated, len(events), title, Outline.of(events).dump())
        columns = "updated, listed, last_seq, title, marks"
        if sid is None:
            (row,) = await self._tx.fetch(
                "INSERT INTO filrouge_sessions"
                f" (app_name, user_id, session_id, token, created, {columns})"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING sid",
                *address,
                new_token(),
                conversation.created,
                *head,
            )
            sid = row["sid"]
        else:
            query = f"UPDATE filrouge_sessions SET ({columns}) = (?, ?, ?, ?, ?) WHERE sid = ?"
            await self._tx.execute(query, *head, sid)
        await self._tx.execute_many(
            "INSERT INTO filrouge_events VALUES (?, ?, ?, ?, ?, ?)",
            [
                (event_row_id(sid, seq), *address[:2], new.event_id, new.words, new.body)
                for seq, new in enumerate(conversation.rows[known:], known + 1)
            ],
        )

    async def _add_shared(self, owner: Address, scope: Scope) -> None:
        row, state = await self._source.shared_state(owner, scope), None
        with self._or_left_behind(f"The state of {_name(owner)}"):
            for kind, name in zip(("app name", "user id"), owner[: scope + 1], strict=False):
                check_name(kind, name)
            state = state_in(row, scope) if row else AdkState({}, 0, [])
        if state:
            self._writes[owner].sort(key=lambda entry: entry.written)
            await self._settle(owner, state, (state.updated, 0), 0)

    async def _settle(
        self, owner: Address, state: AdkState, start: tuple[float, int], last_seq: int
    ) -> None:
        changed, kept = await settle_scope(
            self._tx, owner, state, self._writes.pop(owner, []), start=start, last_seq=last_seq
        )
        self.report.keys += len(changed)
        self.report.notes += [
            *(f"{_name(owner)}: {key!r} keeps the store's own value" for key in kept),
            *(
                f"{_name(owner)}: NaN or infinity in {key!r} became null"
                for key in state.not_finite
                if key in changed
            ),
        ]


async def import_adk(source_uri: str, target: Database, progress: Progress) -> ImportReport:
    async with open_raw(source_uri) as raw:
        source = await AdkSource.recognise(raw)
        async with target.transaction() as tx:
            job = _Import(source, tx)
            await job.run(progress)
            return job.report
