"""The turns that start from an earlier one: an edit, another answer, another try."""

import uuid
from collections.abc import Sequence

from google.adk.events import Event

from filrouge.adk.internals import is_node_confirmation, nodes_in
from filrouge.adk.resuming import is_led_by_model, runs_code_of_its_own
from filrouge.conversation import going_back
from filrouge.conversation.hand_over import check_no_person_in
from filrouge.conversation.inputs import MessageInput, TurnInput, is_done, latest_attempt
from filrouge.conversation.resuming import Resumption, resumption_of, retry_of
from filrouge.conversation.running import Start
from filrouge.conversation.settings import Settings
from filrouge.conversation.turn import Summary, Turn
from filrouge.conversation.unfinished import Ending, ending_of, without_superseded
from filrouge.errors import InvalidInput
from filrouge.events.deltas import show_writes, writes_of
from filrouge.events.words import text_of
from filrouge.store import ConversationLog, Scope, TurnRow, drop_title_from, scope_of, turn_holder


class EditInput(MessageInput):
    """A message in place of an earlier turn, and of all that followed it."""

    replaces: str

    async def prepare(self, settings: Settings, log: ConversationLog, turn_id: str) -> None:
        if self.answered_calls:
            raise InvalidInput("An edited message cannot answer a call.")
        if not self.is_retry:
            first = await _first_message(log)
            await going_back.rewind(settings, log, self.replaces)
            if first and not await _first_message(log):
                await drop_title_from(log.store, log.address, first)
        await super().prepare(settings, log, turn_id)


async def _first_message(log: ConversationLog) -> Event | None:
    events = await log.events(log.outline.live_positions(log.length))
    return next((e for e in events if e.author == "user" and text_of(e.content).strip()), None)


async def _last_turn(log: ConversationLog) -> TurnRow | None:
    is_live = log.outline.is_live
    return next((row for row in reversed(await log.turns()) if is_live(row.first_seq)), None)


async def last_ending(log: ConversationLog) -> Ending | None:
    row = await _last_turn(log)
    if row is None or Summary.parse(row.summary).status in ("completed", "pending"):
        return None
    if await turn_holder(log.store, log.address) or row != await _last_turn(log):
        return None  # it runs, or has ended since we looked
    if row.last_seq is None:
        return Ending("crash", "The turn was cut off: its process ended or lost the database.")
    (event,) = await log.events([min(row.last_seq, log.length)])
    return ending_of(event) or Ending("error", "The turn did not finish.")


class ResumeInput(TurnInput):
    """Another try at the last turn, from where it failed or was stopped."""

    needs_model = True

    async def replay(self, log: ConversationLog) -> Turn | None:
        return None

    async def prepare(self, settings: Settings, log: ConversationLog, turn_id: str) -> None:
        row = await _last_turn(log)
        if row is None or Summary.parse(row.summary).status in ("completed", "pending"):
            raise InvalidInput("There is nothing to resume: no turn was left unfinished.")
        check_no_person_in(log, await log.events(range(row.first_seq, log.length + 1)))
        self.message_id = row.message_id
        found = await resumption_of(log, row, row.last_seq or log.length)
        if found is None and row.message_id:
            found = await retry_of(log, row.message_id)
        if found is None or Summary.parse(row.summary).is_call:
            raise InvalidInput("The last turn did not begin with a message. Make its call again.")
        if _approved_step_is_unfinished(found):
            raise InvalidInput("An approved step was interrupted, and may have run. Ask anew.")
        self.resumption = found
        found.begin(log, turn_id, row.message_id)

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        assert self.resumption
        return self.resumption.start(settings, log)


def _approved_step_is_unfinished(found: Resumption) -> bool:
    done = [event.node_info.path for event in found.events if event.output is not None]
    return any(
        (answer.response or {}).get("confirmed")
        and is_node_confirmation(answer.id or "", (answer.id or "").partition(":")[2])
        and not any(is_node_confirmation(answer.id or "", path) for path in done)
        for answer in found.message.get_function_responses()
    )


class RegenerateInput(TurnInput):
    """Another answer to the last message. The calls that the model has made for it are kept."""

    needs_model = True

    def __init__(self, message_id: str | None) -> None:
        self.message_id, self._is_retry = message_id, False

    async def replay(self, log: ConversationLog) -> Turn | None:
        earlier = await latest_attempt(log, self.message_id)
        self._is_retry = earlier is not None
        return earlier if earlier and is_done(earlier) else None

    async def prepare(self, settings: Settings, log: ConversationLog, turn_id: str) -> None:
        if self._is_retry and (found := await retry_of(log, self.message_id)):
            self.resumption = found
            found.begin(log, turn_id, self.message_id)
            return
        if (last := await _last_turn(log)) is None:
            raise InvalidInput("There is no message to answer again.")
        start, events = await going_back.start_of(log, last.turn_id)
        if any(request["seq"] >= start for request in log.outline.requests.values()):
            raise InvalidInput("The last turn waits for an answer. Give that first.")
        is_live = log.outline.is_live
        replaced = [e for seq, e in enumerate(events[start - 1 :], start) if is_live(seq)]
        kept = _kept(settings, without_superseded(replaced))
        files_from = next(i for i, event in enumerate(events, 1) if event.id == kept[-1].id)
        rewind = await going_back.rewinding(settings, log, start, events, files_from)
        invocation = f"e-{uuid.uuid4()}"
        copies = [_copy(event, invocation) for event in kept]
        summary = Summary(speakers=Summary.parse(last.summary).speakers).dump()
        row = TurnRow(log.length + 2, turn_id, self.message_id, None, summary)
        self.resumption = Resumption(copies, row)
        self.resumption.begin(log, turn_id, self.message_id)
        await log.store.append_events(log.session, [rewind, *copies])

    async def start(self, settings: Settings, log: ConversationLog) -> Start:
        assert self.resumption
        return self.resumption.start(settings, log)


def _kept(settings: Settings, events: Sequence[Event]) -> Sequence[Event]:
    """The message, and all up to the last result of a call, so that no effect is repeated."""
    if events[0].author != "user" or not events[0].content:
        raise InvalidInput("The last turn did not begin with a message.")
    own = [event for event in events if event.invocation_id == events[0].invocation_id]
    results = [place for place, event in enumerate(own, 1) if event.get_function_responses()]
    by_model = all(map(is_led_by_model, nodes_in(settings.root)))
    kept = own[: max(results, default=1) if by_model else 1]
    again = own[len(kept) :]
    shares = (scope_of(key) != Scope.SESSION for event in again for key in writes_of(event))
    has_acted = any(shares) or any(event.get_function_responses() for event in again)
    if not by_model and (has_acted or any(map(runs_code_of_its_own, nodes_in(settings.root)))):
        raise InvalidInput(
            "Another answer would repeat what this turn has done. Send a new message instead."
        )
    if any(e.author != "user" and e.content for e in events if e not in own):
        raise InvalidInput("The last turn answered an earlier message.")
    return [event for event in kept if not event.actions.compaction]


def _copy(event: Event, invocation_id: str) -> Event:
    """The rewind takes back the session's keys, so only those are written again."""
    copy = event.model_copy(
        deep=True, update={"id": Event.new_id(), "invocation_id": invocation_id}
    )
    show_writes(copy, {k: v for k, v in writes_of(event).items() if scope_of(k) == Scope.SESSION})
    return copy
