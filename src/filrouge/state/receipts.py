"""A receipt is a committed call that no event shows yet.

It is stored with the call's writes. A marker in the call's delta leads it to the call's event, and
the commit of that event deletes it. If the event never comes, recovery writes one.
"""

import itertools
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from google.adk.events import Event

from filrouge.events.deltas import Writes, add_notes, show_writes, temp_in
from filrouge.events.results import storable_result
from filrouge.store import ConversationLog

MARKER = "temp:filrouge:receipt:"
MAX_SHOWN_BYTES = 48 * 2**20  # half of an event


@dataclass
class Receipt:
    """What a call wrote and returned."""

    writes: Writes
    name: str | None = None
    call_id: str | None = None
    result: Any = None
    inside: str | None = None  # the id of the AgentTool call that this one is part of

    def dump(self) -> str:
        result = storable_result(self.name, self.result)
        return json.dumps(vars(self) | {"result": result}, separators=(",", ":"))


def open_receipts(log: ConversationLog) -> dict[str, Receipt]:
    """By id, which sorts in the order of their commits."""
    return {name: Receipt(**json.loads(body)) for name, body in sorted(log.receipts.items())}


def markers_in(delta: dict[str, Any]) -> list[str]:
    return [key.removeprefix(MARKER) for key in delta if str(key).startswith(MARKER)]


def _too_large_to_show(stored: Writes) -> list[str]:
    """The largest writes, if one event cannot hold them all. They are committed all the same."""
    sizes = {key: len((text or "").encode()) for key, text in stored.items()}
    keys = sorted(sizes, key=sizes.__getitem__)
    totals = itertools.accumulate(sizes[key] for key in keys)
    return [key for key, total in zip(keys, totals, strict=True) if total > MAX_SHOWN_BYTES]


def show_receipts(
    log: ConversationLog, event: Event, receipt_ids: Iterable[str], later: Writes
) -> None:
    """Make the event show these receipts' writes, then the `later` ones, which it will apply."""
    settled = sorted(name for name in receipt_ids if name in log.receipts)
    stored: Writes = {}
    for name in settled:
        stored |= json.loads(log.receipts[name])["writes"]
    if left_out := _too_large_to_show(stored):
        stored = {key: text for key, text in stored.items() if key not in left_out}
        add_notes(event, also_wrote=left_out)
    temp = {k: v for k, v in temp_in(event.actions.state_delta).items() if not k.startswith(MARKER)}
    given = {k: v for k, v in event.actions.state_delta.items() if later.get(k) is not None}
    show_writes(event, stored | later, temp)
    event.actions.state_delta.update(given)  # their writer may still hold them
    if settled:
        log.settle_with(event, settled, {k: v for k, v in stored.items() if k not in later})
