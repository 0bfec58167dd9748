"""Goes on with a message that is already stored: nothing is stored or applied a second time."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from google.adk.agents import BaseAgent, LlmAgent
from google.adk.events import Event, EventActions

from filrouge.adk.internals import ABORTED
from filrouge.adk.resuming import failures_of_unfinished_nodes
from filrouge.conversation.routing import agent_for_speakers
from filrouge.conversation.running import Start
from filrouge.conversation.settings import Settings
from filrouge.conversation.turn import Summary
from filrouge.conversation.unfinished import without_superseded
from filrouge.store import ConversationLog, TurnRow


@dataclass
class Resumption:
    """The stored events of an attempt at a message, from that message on.

    If nothing was said since, the turn `row` and its invocation go on. Otherwise there is no `row`,
    and a new invocation is shown the message as the latest.
    """

    events: list[Event]
    row: TurnRow | None

    @property
    def message(self) -> Event:
        return self.events[0]

    @property
    def answered_calls(self) -> list[str]:
        return [response.id or "" for response in self.message.get_function_responses()]

    def begin(self, log: ConversationLog, turn_id: str, message_id: str | None) -> None:
        if row := self.row:
            log.begin_turn(row.turn_id, row.message_id, row.first_seq)
        else:
            log.begin_turn(turn_id, message_id)

    def completing(self, window: list[Event]) -> list[Event]:
        """The events that ADK is given. A small window may have left out those of the attempt."""
        if self.row is None:
            is_answer = bool(self.answered_calls)  # which stays beside its call
            return [e for e in without_superseded(window) if is_answer or e.id != self.message.id]
        own = {event.id for event in self.events}
        events = [*(event for event in window if event.id not in own), *self.events]
        return without_superseded(events, self.message.invocation_id)

    def start(
        self, settings: Settings, log: ConversationLog, speakers: Sequence[str] | None = None
    ) -> Start:
        """ADK stores no message for an invocation that has one."""
        root, events, invocation = settings.root, log.session.events, self.message.invocation_id
        if self.row is None and not self.answered_calls:
            invocation = f"e-{uuid.uuid4()}"
            moved = {
                "invocation_id": invocation,
                "actions": EventActions(),
                "isolation_scope": None,
            }
            events.append(self.message.model_copy(update=moved))
        own = [event for event in events if event.invocation_id == invocation]
        events.extend(failures_of_unfinished_nodes(root, own))
        typed = (e.content for e in own if e.author == "user" and not e.get_function_responses())
        speakers = speakers or (Summary.parse(self.row.summary).speakers if self.row else None)
        speaker = agent_for_speakers(root, speakers) if speakers else self._asker(settings, own)
        message = next(filter(None, typed), None)
        return Start(root, message, speaker=speaker, speakers=speakers, invocation_id=invocation)

    def _asker(self, settings: Settings, own: list[Event]) -> BaseAgent | None:
        """An answer goes back to the agent that asked, as it did the first time."""
        root, config = settings.root, settings.app.resumability_config
        if not isinstance(root, BaseAgent) or isinstance(root, LlmAgent):
            return None
        if config and config.is_resumable:
            return root
        answered = set(self.answered_calls)
        asking = (e for e in own if answered.intersection(e.long_running_tool_ids or ()))
        return next((root.find_agent(event.author) for event in asking), None)


async def resumption_of(log: ConversationLog, row: TurnRow, last: int) -> Resumption | None:
    """None if the turn, which ends at `last`, has no message or has been rewound."""
    events = await log.events(range(row.first_seq, last + 1))
    first = next((i for i, event in enumerate(events) if event.content), None)
    if first is None or events[first].author != "user" or not log.outline.is_live(row.first_seq):
        return None
    since = await log.events(log.outline.live_positions(log.length, min(log.length - last, 50)))
    is_latest = not any(event.content and event not in events for event in since)
    # ADK closes a task that is aborted, and would show its messages to no one.
    closed = events[first].isolation_scope and any(e.error_code == ABORTED for e in events)
    is_last_turn = (await log.turns())[-1].first_seq == row.first_seq
    return Resumption(events[first:], row if is_latest and is_last_turn and not closed else None)


async def retry_of(log: ConversationLog, message_id: str | None) -> Resumption | None:
    """Of the latest attempt that stored this message, if it is still in the history."""
    rows = await log.turns()
    ends = [*(row.first_seq - 1 for row in rows[1:]), log.length]
    for row, end in reversed(list(zip(rows, ends, strict=True))):
        if row.message_id == message_id and (
            found := await resumption_of(log, row, row.last_seq or end)
        ):
            return found
    return None
