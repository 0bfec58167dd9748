"""The large values that keys have had, each stored once, and as a patch where that is smaller.

A key's current value is whole, in `filrouge_keys`. Its history and the events that wrote it name
their values by digest, and `filrouge_values` has the texts: chains of one whole text, then patches.
"""

import hashlib
import itertools
import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event

from filrouge.events.deltas import Writes
from filrouge.events.values import encode_event
from filrouge.store.database import (
    Address,
    Change,
    Database,
    LargeValue,
    Row,
    Transaction,
    Write,
    scope_of,
)
from filrouge.store.lazy_state import ABSENT, StoredKey
from filrouge.store.patches import Patch, diff, patched

LARGE_CHARACTERS = 512
REFERENCE = "#"  # then a digest. No JSON text starts with it.

# Decoded, `[{},{},…]` takes twenty times its length. So each of these marks counts for more.
MARKS, MARK_BYTES = "{[,", 32

_HASH_DIGITS, _WEIGHT_DIGITS, _SALT_DIGITS = 32, 12, 16
_HEADER = '{"large_values":["'  # starts an event that has references: their weight, then them
_KEY = "app_name = ? AND user_id = ? AND session_id = ? AND key = ?"
_AMONG = {"sqlite": "IN (SELECT value FROM json_each(?))", "postgres": "= ANY (?)"}
_CHAINS = f"""
    SELECT number, link.chain, digest, body FROM (
        SELECT chain, max(number) AS last FROM (
            SELECT min(chain) AS chain, min(number) AS number FROM filrouge_values
            WHERE {_KEY} AND digest {{}} GROUP BY digest) AS wanted GROUP BY chain
    ) AS needed CROSS JOIN filrouge_values AS link
    WHERE {_KEY} AND number BETWEEN needed.chain AND needed.last ORDER BY number
"""

Place = tuple[Address, str]  # a scope, and one of its keys


def _dump(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def is_large(text: str | None) -> bool:
    return text is not None and len(text) >= LARGE_CHARACTERS


def weight_of(text: bytes) -> int:
    """What JSON counts for: about the memory that it takes once decoded."""
    return len(text) + MARK_BYTES * sum(map(text.count, MARKS.encode()))


def digest_of(text: str) -> str:
    """A hash, then the value's weight, so that a row can be weighed without its values."""
    data = text.encode()
    return f"{hashlib.sha256(data).hexdigest()[:_HASH_DIGITS]}{weight_of(data):0{_WEIGHT_DIGITS}}"


def named_weight(column: str) -> str:
    """SQL for the weight of the values that an event's body or a logged value names."""
    cases = (
        f"WHEN substr({column}, 1, {len(start)}) = '{start}'"
        f" THEN CAST(substr({column}, {len(start) + skipped + 1}, {_WEIGHT_DIGITS}) AS BIGINT)"
        for start, skipped in ((REFERENCE, _HASH_DIGITS), (_HEADER, 0))
    )
    return f"CASE {' '.join(cases)} ELSE 0 END"


def add_large_values(
    change: Change, known: Mapping[str, StoredKey], shown: Iterable[Write] = ()
) -> None:
    """Have the change keep the large values of its writes, and those that its events only show.

    Each comes with a patch of the value that its writer last saw.
    """
    latest: dict[str, str] = {}
    large = []

    def named(write: Write) -> Write:
        key, text = write.key, write.value
        if not text or not is_large(text):
            return write
        base = patch = None
        if (old := latest.get(key) or known.get(key, ABSENT).text) and is_large(old):
            base, patch = digest_of(old), _dump(diff(old, text))
        large.append(LargeValue(key, digest_of(text), text, base, patch, write.seq))
        latest[key] = text
        return write._replace(digest=large[-1].digest)

    for write in shown:
        named(write)
    change.writes = list(map(named, change.writes))
    change.large = large


def body_with_references(event: Event, writes: Writes) -> str | None:
    """The event's body without its large values; None if it has none."""
    salt = secrets.token_hex(_SALT_DIGITS // 2)  # so that nothing else in it looks like a reference
    names = {key: digest_of(text) + salt for key, text in writes.items() if text and is_large(text)}
    if not names:
        return None
    actions = event.actions.model_copy(update={"state_delta": event.actions.state_delta | names})
    body, _ = encode_event(event.model_copy(update={"actions": actions}))
    weight = sum(int(name[_HASH_DIGITS:-_SALT_DIGITS]) for name in names.values())
    return f'{_HEADER}{weight:0{_WEIGHT_DIGITS}}",{_dump(names)}],{body[1:]}'


def references_in(body: str) -> tuple[dict[str, str], str]:
    """Each key's reference, and the body in which they stand."""
    if not body.startswith(_HEADER):
        return {}, body
    (_, names), end = json.JSONDecoder().raw_decode(body, _HEADER.index("["))
    return names, "{" + body[end + 1 :]


def _texts_along(rows: Iterable[Row], wanted: set[str]) -> Iterator[tuple[str, str]]:
    for _, chain in itertools.groupby(rows, lambda row: row["chain"]):
        text, patches = "", list[Patch]()
        for row in chain:
            patches.append(json.loads(row["body"]) if text or patches else [row["body"]])
            if row["digest"] in wanted:
                text, patches = patched(text, patches), []
                yield row["digest"], text


async def _texts(
    db: Database | Transaction, references: Iterable[tuple[Place, str]]
) -> dict[str, str]:
    """By digest."""
    wanted: dict[Place, set[str]] = defaultdict(set)
    for place, digest in references:
        wanted[place].add(digest)
    texts: dict[str, str] = {}
    for (owner, key), digests in wanted.items():
        among = _dump([*digests]) if db.dialect == "sqlite" else [*digests]
        rows = await db.fetch(_CHAINS.format(_AMONG[db.dialect]), *owner, key, among, *owner, key)
        texts.update(_texts_along(rows, digests))
        if not digests <= texts.keys():
            raise SessionNotFoundError("The conversation was deleted while it was being read.")
    return texts


async def whole_bodies(
    db: Database | Transaction, address: Address, bodies: Sequence[str]
) -> list[str]:
    """The bodies of some of a conversation's events, with their values put back."""
    split = list(map(references_in, bodies))
    named = (item for names, _ in split for item in names.items())
    texts = await _texts(
        db, (((address.scope(scope_of(key)), key), name[:-_SALT_DIGITS]) for key, name in named)
    )
    whole = []
    for names, body in split:
        for name in names.values():
            body = body.replace(f'"{name}"', texts[name[:-_SALT_DIGITS]])
        whole.append(body)
    return whole


async def whole_log(tx: Transaction, query: str, *args: object) -> list[Row]:
    """The rows that a query selects from `filrouge_key_log`, with their values put back."""
    rows = await tx.fetch(query, *args)
    naming = [row for row in rows if (row["value"] or "").startswith(REFERENCE)]
    places = (
        (Address(row["app_name"], row["user_id"], row["session_id"]), row["key"]) for row in naming
    )
    texts = await _texts(tx, zip(places, (row["value"][1:] for row in naming), strict=True))
    for row in naming:
        row["value"] = texts[row["value"][1:]]
    return rows


async def drop_from_app_keys(
    tx: Transaction, app_name: str, user_id: str, current: Iterable[Row]
) -> None:
    """Take a user's values out of the app's chains, but those that these log entries name."""
    await tx.execute_many(
        f"UPDATE filrouge_values SET kept_by = '', seq = 0 WHERE {_KEY} AND digest = ?"
        " AND kept_by = ?",
        [
            (app_name, "", "", row["key"], row["value"][1:], user_id)
            for row in current
            if (row["value"] or "").startswith(REFERENCE)
        ],
    )
    for affected in await tx.fetch(
        "SELECT key, chain, max(number) AS last FROM filrouge_values"
        " WHERE app_name = ? AND user_id = '' AND session_id = '' AND kept_by = ?"
        " GROUP BY key, chain",
        app_name,
        user_id,
    ):
        place = app_name, "", "", affected["key"]
        links = f"filrouge_values WHERE {_KEY} AND number BETWEEN ? AND ? AND chain = ?"
        args = *place, affected["chain"], affected["last"] + 1, affected["chain"]
        rows = await tx.fetch(f"SELECT * FROM {links} ORDER BY number", *args)
        await tx.execute(f"DELETE FROM {links} AND kept_by = ?", *args, user_id)
        update = f"UPDATE filrouge_values SET body = ? WHERE {_KEY} AND number = ?"
        await tx.execute_many(update, [(b, *place, n) for n, b in _bridges(rows, user_id)])


def _bridges(chain: list[Row], user_id: str) -> Iterator[tuple[int, str]]:
    """A new body for each row that follows one of the user's."""
    text = survivor = ""
    patches: list[Patch] = []
    for index, row in enumerate(chain):
        patches.append(json.loads(row["body"]) if index else [row["body"]])
        neighbours = chain[max(index - 1, 0) : index + 2]
        if row["kept_by"] == user_id or all(n["kept_by"] != user_id for n in neighbours):
            continue
        text, patches = patched(text, patches), []
        if index and chain[index - 1]["kept_by"] == user_id:
            yield row["number"], _dump(diff(survivor, text)) if survivor else text
        survivor = text
