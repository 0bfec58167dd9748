"""What the assistant needs of the conversation so far. It is all in the events."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from google.adk.events import Event

Call = tuple[str, dict[str, Any]]  # a tool, and its arguments
NOTES = "shop"


@dataclass
class Plan:
    """The calls that are still to make for a message, and what to say after them.

    Each event of the assistant carries its plan, so a turn goes on from any process.
    """

    calls: list[Call] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    offer: list[Call] = field(default_factory=list)
    """What a "yes" would do."""
    choice: dict[str, Any] = field(default_factory=dict)
    """A wish that waits for the customer to pick: its `kind`, `quantity` and what is `among`."""
    awaits_address: bool = False
    wants_comment: bool = False
    """Whether the model may add words of its own."""

    def as_notes(self) -> dict[str, Any]:
        return {NOTES: asdict(self)}


def plan_of(event: Event) -> Plan | None:
    notes = (event.custom_metadata or {}).get(NOTES)
    return Plan(**notes) if notes else None


def text_of(event: Event) -> str:
    parts = (event.content and event.content.parts) or ()
    return "".join(part.text for part in parts if part.text and not part.thought)


def is_message(event: Event) -> bool:
    return event.author == "user" and bool(text_of(event))


def last_question(earlier: Sequence[Event]) -> Plan:
    """The plan of the reply just before. Anything said or done since has dropped its question."""
    last = next((event for event in reversed(earlier) if event.content), None)
    return (last and plan_of(last)) or Plan()


def last_products(earlier: Sequence[Event]) -> list[str]:
    """The SKUs that "it" may stand for: those of the last turn that showed or changed any."""
    skus: list[str] = []
    turn = None
    for event in reversed(earlier):
        if skus and event.invocation_id != turn:
            break
        turn = event.invocation_id
        for response in event.get_function_responses():
            if "products" in (result := response.response or {}):
                skus += [product["sku"] for product in result["products"]] or [""]
        for call in event.get_function_calls():
            skus += [sku] if isinstance(sku := (call.args or {}).get("sku"), str) else []
    return list(dict.fromkeys(skus))


def last_result(earlier: Sequence[Event]) -> tuple[str, dict[str, Any]]:
    responses = (each for event in reversed(earlier) for each in event.get_function_responses())
    last = next((each for each in responses if not str(each.name).startswith("adk_")), None)
    return (last.name or "", last.response or {}) if last else ("", {})
