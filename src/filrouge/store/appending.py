"""Appends events: all of them or none, in order, each at most once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from google.adk.errors import StaleSessionError
from google.adk.events import Event

from filrouge.events.deltas import Writes, show_writes, temp_in, writes_of
from filrouge.events.outline import Outline, changes_only_state
from filrouge.events.values import check_name, encode_event
from filrouge.events.words import text_of, words_of
from filrouge.store.database import Change, NewEvent, Outcome, Write
from filrouge.store.engine import Engine, repeats
from filrouge.store.large_values import body_with_references
from filrouge.store.lazy_state import ABSENT, LazyState
from filrouge.store.session import Cursor, ShownReceipts, StoredSession

TITLE_LENGTH = 80
_NO_RECEIPTS = ShownReceipts({}, ())


class _Prepared(NamedTuple):
    """An event that is ready to be stored."""

    event: Event
    shown: Event  # the event with its delta in stored form
    decoded: Event
    body: str  # whole, whereas the row's may only name its large values
    row: NewEvent
    stored: Writes  # those that its receipts have applied
    writes: Writes  # those still to be applied
    receipts: Sequence[str]


def event_row(event: Event, body: str) -> NewEvent:
    # A task's private exchange is not for other agents, so no search finds it.
    words = None if event.isolation_scope else " ".join(words_of(text_of(event.content)))
    return NewEvent(check_name("event id", event.id), body, words or None)


def title_of(event: Event) -> str | None:
    text = text_of(event.content)[: 10 * TITLE_LENGTH] if event.author == "user" else ""
    return " ".join(text.replace("\0", " ").split())[:TITLE_LENGTH] or None


def _in_turn(session: StoredSession) -> bool:
    return isinstance(session.state, LazyState)


def _prepare(session: StoredSession, event: Event) -> _Prepared:
    cursor, shown, writes = session.cursor, event, {}
    stored, receipts = cursor.shown_receipts.get(event.id, _NO_RECEIPTS)
    if event.actions.state_delta:
        shown, writes = event.model_copy(), writes_of(event)
        # A plugin may have replaced the metadata that tells a deletion from None.
        writes |= {k: None for k, text in stored.items() if not text and writes.get(k) == "null"}
        show_writes(shown, writes)
    body, decoded = encode_event(shown, mend=_in_turn(session))
    fresh = {key: text for key, text in writes.items() if (key, text) not in stored.items()}
    row = event_row(event, body_with_references(shown, writes) or body)
    applied = {key: text for key, text in writes.items() if key not in fresh}
    return _Prepared(event, shown, decoded, body, row, applied, fresh, receipts)


async def _outline_after(engine: Engine, cursor: Cursor, events: Sequence[Event]) -> Outline:
    outline = Outline.parse(cursor.outline)
    if any(map(outline.needs_rebuilding, events)):
        return outline.rebuilt([*await engine.events(cursor), *events], cursor.seq).bounded()
    for seq, event in enumerate(events, cursor.seq + 1):
        outline.add(seq, event)
    return outline.bounded()


async def append(engine: Engine, session: StoredSession, events: Sequence[Event]) -> None:
    cursor = session.cursor
    unique: dict[str, Event] = {}
    for event in events:
        if not event.partial:
            unique.setdefault(event.id, event)
    batch = [_prepare(session, event) for event in unique.values()]
    async with cursor.appending:
        while batch:
            try:
                already_stored = await _append_new(engine, session, batch)
            except StaleSessionError:
                if cursor.lease and await _pass_outside_changes(engine, cursor):
                    continue
                raise
            if not already_stored:
                return
            batch = [item for item in batch if item.event.id not in already_stored]


async def _pass_outside_changes(engine: Engine, cursor: Cursor) -> bool:
    """Move a turn past the events that others have appended, if those only change state.

    Its next commit brings their keys, as it brings those of any other writer.
    """
    now = await engine.load(cursor.address)
    if now is None or now.cursor.token != cursor.token or now.cursor.seq <= cursor.seq:
        return False
    events = await engine.events(now.cursor, range(cursor.seq + 1, now.cursor.seq + 1))
    if not all(map(changes_only_state, events)):
        return False
    cursor.seq, cursor.outline = now.cursor.seq, now.cursor.outline
    return True


async def _append_new(
    engine: Engine, session: StoredSession, batch: list[_Prepared]
) -> dict[str, int] | None:
    cursor = session.cursor
    events = [item.decoded for item in batch]
    outline = await _outline_after(engine, cursor, events)
    updated = events[-1].timestamp
    change = Change(
        cursor.address,
        after_seq=cursor.seq,
        events=[item.row for item in batch],
        marks=outline.dump(),
        updated=updated,
        listed=updated if outline.turn_start > cursor.seq else None,
        title=next(filter(None, map(title_of, events)), None),
        writes=[
            Write(key, text, _printable(item.decoded.author), _sole_tool(item.decoded), seq)
            for seq, item in enumerate(batch, cursor.seq + 1)
            for key, text in item.writes.items()
        ],
        settled=[receipt for item in batch for receipt in item.receipts],
        turn=cursor.turn,
    )

    def advance(outcome: Outcome) -> None:
        if outcome.status != "ok" and not repeats(change, outcome):
            return
        cursor.outline, cursor.turn, session.last_update_time = change.marks or "{}", None, updated
        for item in batch:
            cursor.seq += 1
            engine.cache.add(cursor.token, cursor.seq, item.body, item.decoded)
            _show_in_session(session, item)

    shown = [  # a receipt's values are kept already, unless it is of format 1
        Write(key, text)
        for item in batch
        for key, text in item.stored.items()
        if text != cursor.kept.get(key)
    ]
    outcome = await engine.commit(session, change, shown=shown, then=advance)
    return None if repeats(change, outcome) else outcome.detail


def _printable(name: str) -> str:
    return name.replace("\0", "")


def _sole_tool(event: Event) -> str | None:
    responses = event.get_function_responses()
    return _printable(responses[0].name or "") if len(responses) == 1 else None


def _is_json(given: object, stored: object) -> bool:
    return type(given) in (dict, list) and given == stored


def _show_in_session(session: StoredSession, item: _Prepared) -> None:
    cursor, event = session.cursor, item.event
    given: dict[str, Any] = event.actions.state_delta
    dict.update(session.state, temp_in(given))
    for key, text in item.writes.items():
        # Keep the writer's own object, as ADK does: it may go on to change it in place.
        is_current = text is not None and cursor.keys.get(key, ABSENT).text == text
        value = item.shown.actions.state_delta[key]
        if is_current and (_in_turn(session) or _is_json(given[key], value)):
            dict.__setitem__(session.state, key, given[key])
        else:
            cursor.restore(session.state, key)
    event.actions, event.custom_metadata = item.shown.actions, item.shown.custom_metadata
    session.events.append(event)
    cursor.shown_receipts.pop(event.id, None)
    for receipt in item.receipts:
        cursor.receipts.pop(receipt, None)
