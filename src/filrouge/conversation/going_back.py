"""Rewinds a conversation, or forks it, to just before a turn."""

import uuid
from collections.abc import Iterable

from google.adk.events import Event, EventActions

from filrouge.adk.internals import compute_artifact_delta_for_rewind
from filrouge.conversation.answers import ANSWER
from filrouge.conversation.hand_over import HandOver, check_no_person_in
from filrouge.conversation.settings import Settings
from filrouge.errors import InvalidInput
from filrouge.events.deltas import show_writes
from filrouge.state.recovery import recover
from filrouge.store import Address, ConversationLog, Scope, TurnRow, scope_of


async def start_of(log: ConversationLog, turn_id: str) -> tuple[int, list[Event]]:
    """The position at which a turn, or an ADK invocation, starts; and all the events.

    An approval starts with the turn that asked for it.
    """
    events, turns = await log.events(), await log.turns()
    turn = next((turn for turn in turns if turn.turn_id == turn_id), None)
    own = turn and _first_own_position(events, turn)
    invocation = events[own - 1].invocation_id if own else turn_id
    places = [seq for seq, event in enumerate(events, 1) if event.invocation_id == invocation]
    if not places or not log.outline.is_live(own or places[0]):
        raise InvalidInput(f"This conversation has no turn {turn_id!r}, or it has been rewound.")
    asked = (turn for turn in turns if not (turn.message_id or "").startswith(ANSWER))
    messages = {_first_own_position(events, turn) for turn in asked}
    starts = (seq for seq in places if own and seq <= own and seq in messages)
    return max(starts, default=places[0]), events


def _first_own_position(events: list[Event], turn: TurnRow) -> int:
    """A change of state from outside may have come just before the turn's first event."""
    positions = range(turn.first_seq, (turn.last_seq or len(events)) + 1)
    said = next((events[seq - 1] for seq in positions if events[seq - 1].content), None)
    own = (seq for seq in positions if said and events[seq - 1].invocation_id == said.invocation_id)
    return next(own, turn.first_seq)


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


async def rewind(settings: Settings, log: ConversationLog, turn_id: str) -> None:
    await recover(log)
    start, events = await start_of(log, turn_id)
    await log.append(await rewinding(settings, log, start, events, start - 1))


async def rewinding(
    settings: Settings, log: ConversationLog, start: int, events: list[Event], files_kept: int
) -> Event:
    """The event that goes back to before `start`. The files of `files_kept` events stay."""
    check_no_person_in(log, events[start - 1 :])
    invocation = events[start - 1].invocation_id
    if any(event.invocation_id == invocation for event in events[: start - 1]):
        raise InvalidInput(
            "This turn continues a task or a workflow, and ADK can only rewind the whole of one. "
            "Rewind the turn that began it, or fork here."
        )
    before = await log.session_keys_before(start)
    files = await compute_artifact_delta_for_rewind(
        log.session.model_copy(update={"events": events}),
        files_kept,
        artifact_service=settings.artifact_service,
    )
    event = Event(
        invocation_id=f"e-{uuid.uuid4()}",
        author="user",
        actions=EventActions(rewind_before_invocation_id=invocation, artifact_delta=files),
    )
    now = {key: stored.text for key, stored in log.keys.items() if scope_of(key) == Scope.SESSION}
    show_writes(event, {key: before.get(key) for key in now if before.get(key) != now[key]})
    return event


async def fork(settings: Settings, log: ConversationLog, turn_id: str, target: Address) -> None:
    """Copy the events, turns, session keys and artifacts from before a turn to a new address."""
    start, events = await start_of(log, turn_id)
    await log.fork(events[: start - 1], target)
    await _copy_artifacts(settings, events[: start - 1], target)
    if any(map(HandOver.person_in, events[: start - 1])):  # they do not know of the copy
        await HandOver(log.store, **target._asdict()).hand_back()
