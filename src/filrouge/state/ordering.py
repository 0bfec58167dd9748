"""Which calls of one model reply wait for which."""

import asyncio
from collections.abc import Collection
from typing import Any, NamedTuple

from google.adk.agents import Context


class StartedCall(NamedTuple):
    """A call of a model's reply, and the task that ADK runs it in."""

    reply: tuple[str | None, ...]
    task: asyncio.Task[Any]
    keys: Collection[str] | None  # None unless the call is @atomic
    delegates: bool  # it runs other agents, whose calls are transactions of their own

    def may_overlap(self, other: "StartedCall") -> bool:
        if self.keys is not None and other.keys is not None:
            return set(self.keys).isdisjoint(other.keys)
        return self.delegates and other.delegates


def reply_of(context: Context) -> tuple[str | None, ...]:
    """What the calls of one model reply have in common."""
    return context.invocation_id, context.branch, context.node_path, context.agent_name


async def wait_for_earlier_calls(
    started: list[StartedCall], context: Context, keys: Collection[str] | None, *, delegates: bool
) -> None:
    """ADK starts a task for each call, in order. Waiting for it covers the call's callbacks."""
    task = asyncio.current_task()
    if task is None or context.node:
        return
    reply = reply_of(context)
    call = StartedCall(reply, task, keys, delegates)
    started[:] = [other for other in started if not other.task.done()]
    earlier = [o.task for o in started if o.reply == reply and not call.may_overlap(o)]
    started.append(call)
    if earlier:
        await asyncio.wait(earlier)
        if any(other.cancelled() or other.exception() for other in earlier):
            raise asyncio.CancelledError  # ADK is about to cancel the rest of the reply
