"""Tickets: conversations handed to a human. A conversation has at most one open."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from google.adk.events import Event
from google.adk.sessions import Session

from filrouge import HandOver
from filrouge.apps.shop.records import new_reference
from filrouge.apps.shop.rules import Refusal
from filrouge.apps.shop.schema import now, to_json
from filrouge.sql import Transaction

MAX_TRANSCRIPT_ENTRIES = 200
MAX_ENTRY_CHARACTERS = 4000
MAX_REASONS = 20
_HEAD = ("ticket_id", "status", "opened_at", "app_name", "user_id", "session_id", "reason")


async def open_ticket(
    tx: Transaction, session: Session, reason: str, cart: Mapping[str, int]
) -> str:
    """Open the conversation's ticket, or bring its open one up to date. Returns its id."""
    owner = (session.app_name, session.user_id, session.id)
    mine = "FROM shop_tickets WHERE app_name = ? AND user_id = ? AND session_id = ?"
    earlier = await tx.fetch(f"SELECT reason {mine} AND status = 'open'", *owner)
    reasons = [*(earlier[0]["reason"].splitlines() if earlier else ()), " ".join(reason.split())]
    reference = new_reference("TKT")
    await tx.execute(
        "INSERT INTO shop_tickets (ticket_id, app_name, user_id, session_id, opened_at, status, "
        "reason, cart, transcript) VALUES (?, ?, ?, ?, ?, 'open', ?, ?, ?) "
        "ON CONFLICT (app_name, user_id, session_id) WHERE status = 'open' DO UPDATE SET "
        "reason = excluded.reason, cart = excluded.cart, transcript = excluded.transcript",
        reference,
        *owner,
        now(),
        "\n".join(list(dict.fromkeys(filter(None, reasons)))[-MAX_REASONS:]),
        to_json(cart),
        to_json(transcript(session.events)),
    )
    (row,) = await tx.fetch(f"SELECT ticket_id {mine} AND status = 'open'", *owner)
    return str(row["ticket_id"])


def transcript(events: Iterable[Event]) -> list[dict[str, str]]:
    """The last entries. Each has a `speaker` and a `text`, and one of staff's also a `name`."""
    return list(_entries(events))[-MAX_TRANSCRIPT_ENTRIES:]


def is_named_in(events: Iterable[Event], ticket_id: str) -> bool:
    responses = (each for event in events for each in event.get_function_responses())
    return any(ticket_id in str(each.response) for each in responses)


def _entries(events: Iterable[Event]) -> Iterator[dict[str, str]]:
    for event in events:
        name = HandOver.person_in(event)
        for part in (event.content and event.content.parts) or ():
            speaker, text = "tool", ""
            if part.text and not part.thought:
                speaker, text = "customer" if event.author == "user" else "assistant", part.text
            elif (call := part.function_call) and not (call.name or "").startswith("adk_"):
                args = ", ".join(f"{name}={value!r}" for name, value in (call.args or {}).items())
                text = f"{call.name}({args})"
            elif part.function_response:
                result = part.function_response.response or {}
                text = str(result.get("error") or result.get("message") or "")
            if text and name:
                yield {"speaker": "staff", "name": name, "text": text}
            elif text:
                yield {"speaker": speaker, "text": text[:MAX_ENTRY_CHARACTERS]}


async def listed(tx: Transaction, status: str | None) -> list[dict[str, Any]]:
    rows = await tx.fetch(
        "SELECT * FROM shop_tickets WHERE status = COALESCE(?, status) ORDER BY opened_at", status
    )
    return [_shown(row) for row in rows]


async def some(
    tx: Transaction, status: str, limit: int, offset: int
) -> tuple[list[dict[str, Any]], int]:
    """Those that have waited longest, or the latest closed ones; and how many there are."""
    rows = await tx.fetch(
        f"SELECT {', '.join(_HEAD)} FROM shop_tickets WHERE status = ? "
        f"ORDER BY opened_at {'ASC' if status == 'open' else 'DESC'}, ticket_id LIMIT ? OFFSET ?",
        status,
        limit,
        offset,
    )
    (count,) = await tx.fetch("SELECT COUNT(*) AS n FROM shop_tickets WHERE status = ?", status)
    return rows, count["n"]


async def get(tx: Transaction, ticket_id: str) -> dict[str, Any]:
    rows = await tx.fetch("SELECT * FROM shop_tickets WHERE ticket_id = ?", ticket_id.upper())
    if not rows:
        raise Refusal("unknown_ticket", ticket_id=ticket_id)
    return _shown(rows[0])


async def close(
    tx: Transaction, ticket_id: str, entries: list[dict[str, str]] | None = None
) -> dict[str, Any]:
    await tx.execute(
        "UPDATE shop_tickets SET status = 'closed', transcript = COALESCE(?, transcript) "
        "WHERE ticket_id = ?",
        None if entries is None else to_json(entries),
        ticket_id.upper(),
    )
    return await get(tx, ticket_id)


def _shown(row: dict[str, Any]) -> dict[str, Any]:
    kept = {name: json.loads(row[name]) for name in ("cart", "transcript")}
    return {name: row[name] for name in _HEAD} | kept
