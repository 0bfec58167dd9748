"""Rewinds a conversation, or forks it, to just before a turn."""

import time
import uuid
from collections.abc import Iterable

from google.adk.events import Event, EventActions

from filrouge.adk.internals import compute_artifact_delta_for_rewind
from filrouge.conversation.inputs import ANSWER
from filrouge.conversation.settings import Settings
from filrouge.errors import InvalidInput
from filrouge.events.deltas import Writes, show_writes
from filrouge.events.outline import Outline
from filrouge.state.recovery import recover
from filrouge.state.run import Run
from filrouge.store.appending import append
from filrouge.store.database import SEQ_BITS, Address, event_row_id, scope_of
from filrouge.store.engine import Engine, new_token
from filrouge.store.session import Head

_SCOPE = "app_name = ? AND user_id = ? AND session_id = ?"


async def _start_of(engine: Engine, head: Head, turn_id: str) -> tuple[int, list[Event]]:
    """The position at which a turn, or an ADK invocation, starts; and all the events.

    An approval starts with the turn that asked for it.
    """
    events, marks = await engine.events(head), Outline.parse(head.marks)
    rows = await engine.db.fetch(
        "SELECT first_seq, turn_id, message_id FROM filrouge_turns WHERE sid = ?"
        " ORDER BY first_seq",
        head.sid,
    )
    own = next((row["first_seq"] for row in rows if row["turn_id"] == turn_id), None)
    invocation = events[own - 1].invocation_id if own else turn_id
    places = [seq for seq, event in enumerate(events, 1) if event.invocation_id == invocation]
    if not places or not marks.is_live(own or places[0]):
        raise InvalidInput(f"This conversation has no turn {turn_id!r}, or it has been rewound.")
    messages = {
        row["first_seq"] for row in rows if not (row["message_id"] or "").startswith(ANSWER)
    }
    starts = (seq for seq in places if own and seq <= own and seq in messages)
    return max(starts, default=places[0]), events


def _session_files(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith("user:")]


async def delete_artifacts(settings: Settings) -> None:
    if service := settings.artifact_service:
        owner = settings.address._asdict()
        for name in _session_files(await service.list_artifact_keys(**owner)):
            await service.delete_artifact(filename=name, **owner)


async def _copy_artifacts(settings: Settings, events: list[Event], target: Address) -> None:
    if service := settings.artifact_service:
        versions = {k: v for event in events for k, v in event.actions.artifact_delta.items()}
        owner = settings.address._asdict()
        for name in _session_files(versions):
            if part := await service.load_artifact(filename=name, version=versions[name], **owner):
                await service.save_artifact(filename=name, artifact=part, **target._asdict())


async def rewind(settings: Settings, run: Run, turn_id: str) -> None:
    engine, head = run.engine, run.head
    await recover(run)
    start, events = await _start_of(engine, head, turn_id)
    invocation = events[start - 1].invocation_id
    if any(event.invocation_id == invocation for event in events[: start - 1]):
        raise InvalidInput(
            "This turn continues a task or a workflow, and ADK can only rewind the whole of one. "
            "Rewind the turn that began it, or fork here."
        )
    rows = await engine.db.fetch(
        f"SELECT key, value FROM filrouge_key_log WHERE {_SCOPE} AND (key, version) IN"
        f" (SELECT key, max(version) FROM filrouge_key_log WHERE {_SCOPE} AND seq < ?"
        " GROUP BY key)",
        *head.address,
        *head.address,
        start,
    )
    before: Writes = {row["key"]: row["value"] for row in rows}
    files = await compute_artifact_delta_for_rewind(
        run.session.model_copy(update={"events": events}),
        start - 1,
        artifact_service=settings.artifact_service,
    )
    event = Event(
        invocation_id=f"e-{uuid.uuid4()}",
        author="user",
        actions=EventActions(rewind_before_invocation_id=invocation, artifact_delta=files),
    )
    now = {key: cell.text for key, cell in head.cells.items() if scope_of(key) == 2}
    show_writes(event, {key: before.get(key) for key in now if before.get(key) != now[key]})
    await append(engine, run.session, [event])


async def fork(settings: Settings, head: Head, turn_id: str, target: Address) -> None:
    """Copy the events, turns, session keys and artifacts from before a turn to a new address."""
    engine = settings.engine
    start, events = await _start_of(engine, head, turn_id)
    marks = Outline.of(events[: start - 1])
    marks.requests.clear()  # one request must not be approved in two conversations
    _, user, name = target
    async with engine.db.transaction() as tx:
        now = time.time()
        created = await tx.fetch(
            "INSERT INTO filrouge_sessions (app_name, user_id, session_id, token, created, updated,"
            " listed, last_seq, title, marks)"
            " SELECT ?, ?, ?, ?, ?, ?, ?, ?, title, ? FROM filrouge_sessions WHERE sid = ?"
            " RETURNING sid",
            *target,
            new_token(),
            *[now] * 3,
            start - 1,
            marks.dump(),
            head.sid,
        )
        sid = created[0]["sid"] if created else 0
        copied = await tx.execute(
            "INSERT INTO filrouge_events SELECT id + ?, app_name, ?, event_id, words, body"
            " FROM filrouge_events WHERE id > ? AND id < ?",
            (sid - head.sid) << SEQ_BITS,
            user,
            event_row_id(head.sid, 0),
            event_row_id(head.sid, start),
        )
        if not created or copied != start - 1:
            raise InvalidInput("The conversation was deleted while it was being forked.")
        await tx.execute(
            "INSERT INTO filrouge_turns SELECT ?, first_seq, app_name, ?, turn_id, message_id,"
            " last_seq, summary FROM filrouge_turns WHERE sid = ? AND first_seq < ?",
            sid,
            user,
            head.sid,
            start,
        )
        await tx.execute(
            "INSERT INTO filrouge_key_log SELECT app_name, ?, ?, key, version, written, ?, ?, seq,"
            f" agent, tool, value FROM filrouge_key_log WHERE {_SCOPE} AND seq < ?",
            *[user, name] * 2,
            *head.address,
            start,
        )
        await tx.execute(
            "INSERT INTO filrouge_keys SELECT app_name, user_id, session_id, key, version,"
            f" coalesce(tool, agent), value FROM filrouge_key_log AS entry WHERE {_SCOPE}"
            f" AND version = (SELECT max(version) FROM filrouge_key_log WHERE {_SCOPE}"
            " AND key = entry.key)",
            *target,
            *target,
        )
        if user != head.address.user_id:  # each conversation is its own user
            await tx.execute(
                "INSERT INTO filrouge_keys SELECT app_name, ?, session_id, key, version, writer,"
                f" value FROM filrouge_keys WHERE {_SCOPE}",
                user,
                *head.address.scope(1),
            )
    await _copy_artifacts(settings, events[: start - 1], target)
