"""A turn's record names what it quoted from elsewhere, and holds no copy to outlive the source."""

from collections.abc import Sequence
from dataclasses import replace

from filrouge.memory.postings import text_to_recall
from filrouge.memory.quoting import Quotation, excerpt
from filrouge.store import Message, UserMemory


def as_references(quotations: Sequence[Quotation], session_id: str) -> list[Quotation]:
    return [q if q.session_id == session_id else replace(q, text="") for q in quotations]


async def looked_up(memory: UserMemory, quotations: Sequence[Quotation]) -> list[Quotation]:
    """With their texts as the sources have them, and without those that were taken back."""
    names = [(q.session_id, q.event_id or "") for q in quotations if not q.text]
    bodies = await memory.bodies_named(names) if names else {}
    found = []
    for quotation in quotations:
        if quotation.text:
            found.append(quotation)
        elif body := bodies.get((quotation.session_id, quotation.event_id or "")):
            text = text_to_recall(Message.model_validate_json(body))
            found.append(replace(quotation, text=excerpt(text, quotation.start, quotation.end)))
    return found
