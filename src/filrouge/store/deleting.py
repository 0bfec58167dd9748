"""Deletes a conversation and all that is filed under it."""

from filrouge.store.database import SEQ_MASK, Address, Transaction, event_row_id

_SCOPE = "app_name = ? AND user_id = ? AND session_id = ?"


async def delete_session(tx: Transaction, address: Address) -> int | None:
    """Return the token of the conversation, if it existed. `user:` and `app:` keys stay."""
    # The session's row goes first: a commit in flight has it locked, and a later one is refused.
    rows = await tx.fetch(
        f"DELETE FROM filrouge_sessions WHERE {_SCOPE} RETURNING sid, token", *address
    )
    if not rows:
        return None
    sid = rows[0]["sid"]
    bounds = event_row_id(sid, 0), event_row_id(sid, SEQ_MASK)
    await tx.execute("DELETE FROM filrouge_events WHERE id BETWEEN ? AND ?", *bounds)
    for table in ("turns", "receipts"):
        await tx.execute(f"DELETE FROM filrouge_{table} WHERE sid = ?", sid)
    for table in ("keys", "key_log", "values"):
        await tx.execute(f"DELETE FROM filrouge_{table} WHERE {_SCOPE}", *address)
    return int(rows[0]["token"])
