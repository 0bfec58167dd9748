"""`HandOver`: a person takes a conversation from its agent, speaks in it, and gives it back."""

import contextlib
import hashlib
import uuid
from collections.abc import AsyncGenerator, Iterable
from typing import Any, ClassVar

from google.adk.agents import Context
from google.adk.events import Event, EventActions
from google.adk.models import LlmRequest, LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.workflow import BaseNode
from google.genai import types

from filrouge.errors import InvalidInput
from filrouge.events.deltas import DELETE_PREFIX, OUR_NAME, add_notes, notes_of
from filrouge.state.recovery import recover
from filrouge.store import ConversationLog, Store, address_of

MAX_NAME = 200
MAX_TEXT = 10_000
_RETRIED_WITHIN = 200  # events


class HandOver:
    """A person's side of a conversation that exists. It needs no agent, and works from any process.

    While the person has the conversation, the user's messages are stored and get no answer, and no
    model is called. Each method waits for the running turn, `timeout_seconds` at most.
    """

    KEY: ClassVar[str] = "handed_to"
    """The session key that has the person's name meanwhile."""

    def __init__(
        self,
        store: Store,
        *,
        app_name: str,
        user_id: str,
        session_id: str,
        timeout_seconds: float | None = 120,
    ) -> None:
        self._store, self._address = store, address_of(app_name, user_id, session_id)
        self._timeout_seconds = timeout_seconds

    async def holder(self) -> str | None:
        """The name of the person who has the conversation. None if the agent has it."""
        return holder_of(await ConversationLog.open(self._store, self._address))

    async def take(self, name: str) -> None:
        """Silence the agent, or relieve another person."""
        name = _checked_name(name)
        async with await self._between_turns() as log:
            if holder_of(log) != name:
                await _append(log, name, "took", {self.KEY: name})

    async def say(self, name: str, text: str, *, message_id: str | None = None) -> None:
        """Write to the user, and take the conversation. A `message_id` makes a retry harmless."""
        name = _checked_name(name)
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT:
            raise InvalidInput(f"A reply is a text of 1 to {MAX_TEXT:,} characters.")
        event_id = message_id and hashlib.sha256(ascii(message_id).encode()).hexdigest()[:32]
        async with await self._between_turns() as log:
            recent = range(max(1, log.length - _RETRIED_WITHIN), log.length + 1)
            if event_id and any(event.id == event_id for event in await log.events(recent)):
                return
            if holder_of(log) != name:
                await _append(log, name, "took", {self.KEY: name})
            await _append(log, name, "said", {}, text.strip(), event_id)

    async def hand_back(self) -> None:
        """Let the agent answer the next message. Its model is sent what was said meanwhile."""
        async with await self._between_turns() as log:
            if name := holder_of(log):
                await _append(log, name, "handed_back", {DELETE_PREFIX + self.KEY: True})

    @staticmethod
    def person_in(event: Event) -> str | None:
        """The name of the person who wrote an event, if neither the user nor an agent did."""
        name: str | None = notes_of(event).get("person", {}).get("name")
        return name

    async def _between_turns(self) -> contextlib.aclosing[ConversationLog]:
        seconds = self._timeout_seconds
        log = await ConversationLog.hold(self._store, self._address, timeout_seconds=seconds)
        return contextlib.aclosing(log)


def _checked_name(name: str) -> str:
    tidy = " ".join(name.split()) if isinstance(name, str) else ""
    if not (0 < len(tidy) <= MAX_NAME and tidy.isprintable()):
        raise InvalidInput(f"A person's name is a line of 1 to {MAX_NAME} characters.")
    return tidy


async def _append(
    log: ConversationLog,
    name: str,
    did: str,
    delta: dict[str, Any],
    text: str = "",
    event_id: str | None = None,
) -> None:
    await recover(log)
    event = Event(
        id=event_id or Event.new_id(),
        invocation_id=f"h-{uuid.uuid4()}",
        # No agent can have this name, so ADK tells the model that someone else has spoken.
        author=f"{name} (staff)" if text else OUR_NAME,
        content=types.ModelContent(text) if text else None,
        actions=EventActions(state_delta=delta),
    )
    add_notes(event, person={"name": name, "did": did})
    await log.append(event)


def holder_of(log: ConversationLog) -> str | None:
    name = log.session.state.get(HandOver.KEY)
    return name if isinstance(name, str) and name else None


def check_no_person_in(log: ConversationLog, undone: Iterable[Event]) -> None:
    """The user may not unsay a person's words, nor take the conversation from them."""
    if holder_of(log) or any(map(HandOver.person_in, undone)):
        raise InvalidInput("A person has taken part since then, so this cannot be done again.")


class Listener(BaseNode):
    """The node that runs in the agent's place: the message is stored, and nothing answers it."""

    name: str = OUR_NAME

    async def _run_impl(self, *, ctx: Context, node_input: Any) -> AsyncGenerator[Event, None]:
        return
        yield


class Silence(BasePlugin):
    """An approved call still runs, but the model does not comment on it."""

    def __init__(self) -> None:
        super().__init__(name="filrouge_silence")

    async def before_model_callback(
        self, *, callback_context: Context, llm_request: LlmRequest
    ) -> LlmResponse:
        return LlmResponse()
