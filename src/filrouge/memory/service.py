"""`MemoryService`: ADK's memory service, on the index that recall uses."""

import time
import uuid
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote, unquote

from google.adk.events import Event, EventActions
from google.adk.memory import BaseMemoryService
from google.adk.memory.base_memory_service import SearchMemoryResponse
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import Session
from google.genai import types

from filrouge.errors import ConfigurationError, InvalidInput
from filrouge.events.values import check_name
from filrouge.memory.embedders import EmbedderChoice, check_embedder
from filrouge.memory.postings import recallable_text
from filrouge.memory.query import query_for
from filrouge.memory.quoting import Quotation, choose
from filrouge.memory.recall import Recall, check_tokens
from filrouge.memory.search import Reach, Search
from filrouge.store import Message, Store, StoredSession, UserMemory

MAX_NOTE_CHARACTERS = 100_000
_MESSAGE = "message/"  # the id of a stored message; its conversation and its event follow


@dataclass
class RunningTurn:
    """The turn whose agent is searching. Its own events are no memories yet."""

    memory: UserMemory
    reach: Reach
    found: list[Quotation] = field(default_factory=list)
    warning: str | None = None


running_turn: ContextVar[RunningTurn | None] = ContextVar("running_turn", default=None)


class MemoryService(BaseMemoryService):
    """A user's memory, for `load_memory` and `preload_memory`: all that the store has of them.

    Stored conversations need no ingestion. A search returns the best messages first, up to about
    `tokens` of text. `embedder` is as for `Recall`.
    """

    def __init__(
        self, store: Store, *, embedder: EmbedderChoice | None = None, tokens: int = 2000
    ) -> None:
        if not isinstance(store, Store):
            raise ConfigurationError(
                f"`store` must be a filrouge Store, not {type(store).__name__}."
            )
        check_embedder(embedder)
        check_tokens(tokens)
        self._given, self._embedder, self._tokens = store, embedder, tokens

    @property
    def _store(self) -> Store:
        return self._given

    async def search_memory(
        self, *, app_name: str, user_id: str, query: str
    ) -> SearchMemoryResponse:
        memory, turn = UserMemory(self._store, app_name, user_id), running_turn.get()
        if not (turn and turn.memory.store is self._store and turn.memory.owner == memory.owner):
            turn = RunningTurn(memory, Reach())
        found, warning = await recollect(
            memory, str(query), turn.reach, self._embedder, self._tokens
        )
        turn.found += [quotation for _, quotation in found]
        turn.warning = warning or turn.warning
        return SearchMemoryResponse(memories=[_entry(*each) for each in found])

    async def add_session_to_memory(self, session: Session) -> None:
        """One of this store's is there already. Another service's is copied, without its state."""
        ids = {"app_name": session.app_name, "user_id": session.user_id, "session_id": session.id}
        stored = await self._store.get_session(**ids)  # type: ignore[arg-type]
        if isinstance(session, StoredSession):
            if stored is None:  # a copy would bring back what was forgotten
                raise InvalidInput(f"The conversation {session.id} is not in this memory's store.")
            return
        stored = stored or await self._store.create_session(**ids)  # type: ignore[arg-type]
        known = {event.id for event in stored.events}
        events = [_without_effects(event) for event in session.events if event.id not in known]
        await self._store.append_events(stored, events)

    async def add_events_to_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        events: Sequence[Event],
        session_id: str | None = None,
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        """Those that no stored conversation has become notes."""
        memory = UserMemory(self._store, app_name, user_id)
        said = [event for event in events if not event.partial and recallable_text(event.content)]
        known = await memory.stored_among([event.id for event in said])
        notes = [
            _note(event.id, event.author, event.timestamp, event.content, custom_metadata or {})
            for event in said
            if event.id not in known
        ]
        if notes:
            await memory.add_notes(notes)

    async def add_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        memories: Sequence[MemoryEntry],
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        """Store notes. One with an `id` takes the place of the note that had it."""
        notes = [
            _note(
                entry.id or uuid.uuid4().hex,
                entry.author or "note",
                _seconds(entry.timestamp),
                entry.content,
                {**(custom_metadata or {}), **entry.custom_metadata},
            )
            for entry in memories
        ]
        await UserMemory(self._store, app_name, user_id).add_notes(notes)

    async def delete_memory(
        self, *, app_name: str, user_id: str, memory_id: str | None = None
    ) -> None:
        """Delete a note. A message stays in its conversation, and is never recalled again."""
        if memory_id is None:
            raise InvalidInput("`delete_memory` needs the id of a memory, as a search returns it.")
        memory = UserMemory(self._store, app_name, user_id)
        if not memory_id.startswith(_MESSAGE):
            await memory.delete_note(check_name("memory id", memory_id))
            return
        session_id, _, event_id = memory_id.removeprefix(_MESSAGE).partition("/")
        await memory.unrecall_event(unquote(session_id), check_name("event id", event_id))


async def recollect(
    memory: UserMemory, text: str, reach: Reach, embedder: EmbedderChoice | None, tokens: int
) -> tuple[list[tuple[Message, Quotation]], str | None]:
    """The best passages for someone who asks, with their messages; and a warning, if any."""
    if not (query := query_for(text)):
        return [], None
    found = await Search(memory, query, reach, embedder).find(tokens)
    passages = choose(query, found.ranking, found.candidates, tokens)
    return [(found.candidates[id].message, quotation) for id, quotation in passages], found.warning


def memory_id_of(quotation: Quotation) -> str | None:
    if quotation.session_id is None:
        return quotation.event_id
    return f"{_MESSAGE}{quote(quotation.session_id, safe='')}/{quotation.event_id}"


def memory_for(store: Store, recall: Recall | None) -> MemoryService:
    """The service of a runner that was given none."""
    recall = recall or Recall()
    return MemoryService(store, embedder=recall.embedder, tokens=recall.tokens or Recall().tokens)


def _without_effects(event: Event) -> Event:
    rewind = event.actions.rewind_before_invocation_id
    actions = EventActions(rewind_before_invocation_id=rewind)
    return event.model_copy(update={"actions": actions}, deep=True)


def _seconds(timestamp: str | None) -> float:
    try:
        moment = datetime.fromisoformat(timestamp) if timestamp else None
    except ValueError:
        raise InvalidInput(f"A memory's timestamp is ISO 8601, not {timestamp!r:.80}.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else time.time()


def _note(
    id: str,
    author: str,
    timestamp: float,
    content: types.Content | None,
    metadata: Mapping[str, object],
) -> Message:
    text = recallable_text(content)
    if not text.strip() or len(text) > MAX_NOTE_CHARACTERS:
        raise InvalidInput(
            f"A memory has 1 to {MAX_NOTE_CHARACTERS:,} characters of text, not {len(text):,}."
        )
    if id.startswith(_MESSAGE):
        raise InvalidInput(f"The id {id!r:.80} is a stored message's. Add the memory without it.")
    note = Message(
        id=check_name("memory id", id),
        author=author,
        timestamp=timestamp,
        content=types.UserContent(text),
        memory_metadata=dict(metadata),
    )
    try:
        note.model_dump_json()
    except ValueError as error:
        raise InvalidInput(f"This memory cannot be stored as JSON: {error!s:.200}") from None
    return note


def _entry(message: Message, quotation: Quotation) -> MemoryEntry:
    try:
        when = datetime.fromtimestamp(message.timestamp, UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError, OSError):
        when = None
    role = message.content.role if message.content else None
    return MemoryEntry(
        id=memory_id_of(quotation),
        author=message.author,
        timestamp=when,
        content=types.Content(role=role, parts=[types.Part(text=quotation.text)]),
        custom_metadata=message.memory_metadata or {},
    )
