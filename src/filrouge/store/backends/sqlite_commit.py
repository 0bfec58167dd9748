"""Applies a `Change` inside an open SQLite write transaction.

`filrouge_commit`, in the PostgreSQL migrations, takes the same steps.
"""

import time
from collections.abc import Callable
from sqlite3 import Connection

from filrouge.store.database import (
    SEQ_MASK,
    Address,
    Change,
    Claim,
    LargeValue,
    Outcome,
    event_row_id,
    scope_of,
)
from filrouge.store.in_flight import fingerprint, wall_time

_LINK_CHARACTERS = 250  # what a row of filrouge_values costs, beside its body

_SCOPE = "app_name = ? AND user_id = ? AND session_id = ?"
_FRESH_KEYS = " UNION ALL ".join(
    [
        f"SELECT key, version, value, written_by FROM filrouge_keys WHERE {_SCOPE}"
        " AND version > ? AND version > 0"  # in this order, since SQLite seeks by the first
    ]
    * 3
)


IsAlive = Callable[[str], bool]  # whether a holder lives, although its lease looks expired


def apply(db: Connection, change: Change, alive: IsAlive) -> Outcome:
    sid = last_seq = 0
    outcome = None
    if change.began and _was_erased(db, change.address, change.began):
        return Outcome("missing", "erased")
    if change.token is not None:
        row = db.execute(
            f"SELECT sid, last_seq, token FROM filrouge_sessions WHERE {_SCOPE}", change.address
        ).fetchone()
        if row and row[2] == change.token:
            sid, last_seq, _ = row
            outcome = Outcome("duplicate") if change.create else None
        elif not change.create:
            return Outcome("missing")
        elif row:
            return Outcome("exists")
    outcome = outcome or _refusal(db, change, sid, last_seq, alive)
    if outcome is None:
        sid = _write(db, change, sid, last_seq)
        outcome = Outcome("ok")
    outcome.sid = sid
    if change.seen is not None and outcome.status not in ("stale", "blocked", "queued"):
        app, user, session = change.address
        a, u, s = change.seen
        outcome.keys = db.execute(
            _FRESH_KEYS, (app, "", "", a, app, user, "", u, app, user, session, s)
        ).fetchall()
    return outcome


def _was_erased(db: Connection, address: Address, began: float) -> bool:
    query = "SELECT 1 FROM filrouge_erasures WHERE who = ? AND erased > ?"
    return bool(db.execute(query, (fingerprint(*address[:2]), wall_time(began))).fetchone())


def _place(address: Address, key: str) -> tuple[str, ...]:
    return (*address.scope(scope_of(key)), key)


def _refusal(
    db: Connection, change: Change, sid: int, last_seq: int, alive: IsAlive
) -> Outcome | None:
    if change.events:
        stored = {
            event.event_id: row[0] & SEQ_MASK
            for event in change.events
            for row in db.execute(
                "SELECT id FROM filrouge_events WHERE id >> 28 = ? AND event_id = ?",
                (sid, event.event_id),
            )
        }
        if stored:
            return Outcome("duplicate", stored)
        if last_seq != change.after_seq:
            return Outcome("stale")
    if change.receipt:
        query = "SELECT 1 FROM filrouge_receipts WHERE sid = ? AND receipt_id = ?"
        if db.execute(query, (sid, change.receipt[0])).fetchone():
            return Outcome("duplicate")
    for holder, count in change.fences.items():
        if _lease_count(db, holder) != count:
            return Outcome("fenced", holder)
    for key, version in change.reads.items():
        query = f"SELECT version FROM filrouge_keys WHERE {_SCOPE} AND key = ?"
        if (db.execute(query, _place(change.address, key)).fetchone() or (0,))[0] != version:
            return Outcome("conflict", key)
    for write in change.writes:
        place = _place(change.address, write.key)
        query = f"SELECT holder FROM filrouge_leases WHERE {_SCOPE} AND name = ?"
        holders = [row[0] for row in db.execute(query, place)]
        held_by_others = holders and change.fences.keys().isdisjoint(holders)
        if held_by_others and _evict_expired(db, place, alive) < len(holders):
            return Outcome("blocked", write.key)
    if change.claim and (ahead := _enqueue(db, change.address, change.claim, alive)):
        return Outcome("queued", ahead)
    return None


def _lease_count(db: Connection, holder: str) -> int:
    query = "SELECT count(*) FROM filrouge_leases WHERE holder = ?"
    return int(db.execute(query, (holder,)).fetchone()[0])


def _release(db: Connection, holder: str) -> None:
    db.execute("DELETE FROM filrouge_leases WHERE holder = ?", (holder,))


def _evict_expired(db: Connection, place: tuple[str, ...], alive: IsAlive, but: str = "") -> int:
    queue = f"filrouge_leases WHERE {_SCOPE} AND name = ?"
    expired = db.execute(f"SELECT holder FROM {queue} AND expires < ?", (*place, time.time()))
    dead = [(*place, holder) for (holder,) in expired if holder != but and not alive(holder)]
    db.executemany(f"DELETE FROM {queue} AND holder = ?", dead)
    return len(dead)


def _enqueue(db: Connection, address: Address, claim: Claim, alive: IsAlive) -> list[str]:
    """Join the queue of every name with one ticket, so that no two claims can deadlock."""
    places = [_place(address, name) for name in claim.names]
    query = f"SELECT ticket, holder, expires FROM filrouge_leases WHERE {_SCOPE} AND name = ?"
    queue = [row for place in places for row in db.execute(query, place)]
    now = time.time()
    has_expired = any(expires < now and holder != claim.holder for _, holder, expires in queue)
    evictions = (_evict_expired(db, place, alive, claim.holder) for place in places)
    if has_expired and sum(evictions) > 0:
        return _enqueue(db, address, claim, alive)
    tickets = [ticket for ticket, holder, _ in queue if holder == claim.holder]
    if len(tickets) == len(places):
        return [holder for ticket, holder, _ in sorted(queue) if ticket < tickets[0]]
    if tickets:
        _release(db, claim.holder)
    ahead = [holder for _, holder, _ in sorted(queue) if holder != claim.holder]
    if claim.wait or not ahead:
        ticket = max(queue, default=(0,))[0] + 1
        db.executemany(
            "INSERT INTO filrouge_leases VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(*place, claim.holder, ticket, now + claim.seconds) for place in places],
        )
    return ahead


def _write(db: Connection, change: Change, sid: int, last_seq: int) -> int:
    app, user, _ = change.address
    if change.create:
        created = db.execute(
            "INSERT INTO filrouge_sessions (app_name, user_id, session_id, token, created, updated,"
            " listed) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*change.address, change.token, *[change.updated] * 3),
        )
        sid = created.lastrowid or 0
    for value in change.large:
        _keep(db, change.address, value, last_seq)
    if change.writes:
        _write_keys(db, change, last_seq)
    for seq, event in enumerate(change.events, last_seq + 1):
        db.execute(
            "INSERT INTO filrouge_events VALUES (?, ?, ?, ?, ?, ?)",
            (event_row_id(sid, seq), app, user, event.event_id, event.words, event.body),
        )
    if change.events:
        db.execute(
            "UPDATE filrouge_sessions SET last_seq = ?, updated = ?, marks = coalesce(?, marks),"
            " title = coalesce(title, ?) WHERE sid = ?",
            (last_seq + len(change.events), change.updated, change.marks, change.title, sid),
        )
    if change.listed is not None:
        db.execute("UPDATE filrouge_sessions SET listed = ? WHERE sid = ?", (change.listed, sid))
    if change.receipt:
        receipt_id, body = change.receipt
        db.execute(
            "INSERT INTO filrouge_receipts VALUES (?, ?, ?, ?, ?)",
            (sid, receipt_id, app, user, body),
        )
    for receipt_id in change.settled:
        db.execute(
            "DELETE FROM filrouge_receipts WHERE sid = ? AND receipt_id = ?", (sid, receipt_id)
        )
    if change.turn:
        db.execute(
            "INSERT OR REPLACE INTO filrouge_turns VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (sid, change.turn.first_seq, app, user, *change.turn[1:]),
        )
    if change.usage:
        _count_usage(db, change, sid)
    for holder in change.release:
        _release(db, holder)
    return sid


def _keep(db: Connection, address: Address, value: LargeValue, last_seq: int) -> None:
    """A chain ends when its patches outweigh the value, which bounds the work of reading it."""
    place = _place(address, value.key)
    number, chain, weight, digest, kept_by = db.execute(
        "SELECT number, chain, weight, digest, kept_by FROM filrouge_values"
        f" WHERE {_SCOPE} AND key = ? ORDER BY number DESC LIMIT 1",
        place,
    ).fetchone() or (0, 0, 0, "", "")
    if (digest, kept_by) == (value.digest, address.user_id):
        return
    body, weight = value.patch, weight + len(value.patch or "") + _LINK_CHARACTERS
    if digest != value.base or weight >= len(value.text):
        body, chain, weight = value.text, number + 1, 0
    origin = address.user_id, value.seq or last_seq
    db.execute(
        "INSERT INTO filrouge_values VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*place, number + 1, chain, weight, value.digest, *origin, body),
    )


def _write_keys(db: Connection, change: Change, last_seq: int) -> None:
    (version,) = db.execute("SELECT last_value FROM filrouge_versions").fetchone()
    for key, value, agent, tool, seq, digest in change.writes:
        place = _place(change.address, key)
        query = f"SELECT value FROM filrouge_keys WHERE {_SCOPE} AND key = ?"
        if (db.execute(query, place).fetchone() or (None,))[0] == value:
            continue
        version += 1
        db.execute(
            "INSERT INTO filrouge_keys VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET version = excluded.version, written_by = excluded.written_by,"
            " value = excluded.value",
            (*place, version, tool or agent, value),
        )
        origin = (time.time(), *change.address[1:], seq or last_seq, agent, tool)
        db.execute(
            "INSERT INTO filrouge_key_log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*place, version, *origin, f"#{digest}" if digest else value),
        )
    db.execute("UPDATE filrouge_versions SET last_value = ?", (version,))


_TOKEN_KINDS = ("prompt", "completion", "total", "estimated")
# Named, because Python 3.12.0 to 3.12.3 warn of numbered placeholders.
_ADD_TOKENS = ", ".join(f"{kind}_tokens = {kind}_tokens + :{kind}" for kind in _TOKEN_KINDS)


def _count_usage(db: Connection, change: Change, sid: int) -> None:
    app, user, _ = change.address
    for day, *tokens, cached in change.usage:
        values: dict[str, object] = {"app": app, "user": user, "day": day, "sid": sid}
        values.update(zip(_TOKEN_KINDS, tokens, strict=True))
        db.execute(
            "INSERT INTO filrouge_usage VALUES"
            " (:app, '', :day, 0, 1, :prompt, :completion, :total, :estimated),"
            " (:app, :user, :day, 0, 1, :prompt, :completion, :total, :estimated)"
            f" ON CONFLICT DO UPDATE SET calls = calls + 1, {_ADD_TOKENS}",
            values,
        )
        db.execute(
            f"UPDATE filrouge_sessions SET {_ADD_TOKENS}, cached_tokens = cached_tokens + :cached"
            " WHERE sid = :sid",
            values | {"cached": cached},
        )
