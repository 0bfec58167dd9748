"""A receipt is a committed call that no event shows yet.

It is stored with the call's writes. A marker in the call's delta leads it to the call's event, and
the commit of that event deletes it. If the event never comes, recovery writes one.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from google.adk.events import Event
from pydantic_core import to_jsonable_python

from filrouge.errors import InvalidState
from filrouge.events.deltas import Writes, show_writes, temp_in
from filrouge.store import ConversationLog

MARKER = "temp:filrouge:receipt:"


@dataclass
class Receipt:
    """What a call wrote and returned."""

    writes: Writes
    name: str | None = None
    call_id: str | None = None
    result: Any = None
    inside: str | None = None  # the id of the AgentTool call that this one is part of

    def dump(self) -> str:
        try:
            result = to_jsonable_python(
                self.result, bytes_mode="base64", inf_nan_mode="null", fallback=repr
            )
            return json.dumps(vars(self) | {"result": result}, separators=(",", ":"))
        except (ValueError, RecursionError) as error:
            raise InvalidState(f"The result of {self.name} cannot be stored: {error}") from None


def open_receipts(log: ConversationLog) -> dict[str, Receipt]:
    """By id, which sorts in the order of their commits."""
    return {name: Receipt(**json.loads(body)) for name, body in sorted(log.receipts.items())}


def markers_in(delta: dict[str, Any]) -> list[str]:
    return [key.removeprefix(MARKER) for key in delta if str(key).startswith(MARKER)]


def show_receipts(
    log: ConversationLog, event: Event, receipt_ids: Iterable[str], later: Writes
) -> None:
    """Make the event show these receipts' writes, then the `later` ones, which it will apply."""
    settled = sorted(name for name in receipt_ids if name in log.receipts)
    stored: Writes = {}
    for name in settled:
        stored |= json.loads(log.receipts[name])["writes"]
    temp = {k: v for k, v in temp_in(event.actions.state_delta).items() if not k.startswith(MARKER)}
    show_writes(event, stored | later, temp)
    if settled:
        log.settle_with(event, settled, {k: v for k, v in stored.items() if k not in later})
