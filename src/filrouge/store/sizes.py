"""What conversations weigh, measured in the database and only as far as they have grown."""

from collections.abc import Mapping
from typing import NamedTuple

from filrouge.events.values import check_name
from filrouge.store.database import Address, Database, scope_of
from filrouge.store.large_values import MARK_BYTES, MARKS, named_weight
from filrouge.store.service import Store, engine_of

_ROW_BYTES = 200
_BATCH = 200
_SCOPE = "app_name = ? AND user_id = ? AND session_id = ?"


class Size(NamedTuple):
    """A conversation's weight, as of an event's position and a version of its keys."""

    token: int = 0
    position: int = 0
    version: int = 0
    events: int = 0
    writes: int = 0  # every value that its session keys have had

    @property
    def total(self) -> int:
        return self.events + self.writes


def _weight(db: Database, column: str) -> str:
    """`weight_of` in SQL, for one row and the large values that it names."""
    bare = text = f"coalesce({column}, '')"
    for mark in MARKS:
        bare = f"replace({bare}, '{mark}', '')"
    length = "length(CAST({} AS BLOB))" if db.dialect == "sqlite" else "octet_length({})"
    whole, marks = length.format(text), f"{length.format(text)} - {length.format(bare)}"
    return (
        f"{_ROW_BYTES} + {whole} + {MARK_BYTES} * CAST({marks} AS BIGINT) + {named_weight(column)}"
    )


class Scales:
    """Weighs what one user has stored in one app."""

    def __init__(self, store: Store, app_name: str, user_id: str) -> None:
        self._db, self._owner = engine_of(store).db, (app_name, user_id)

    async def all(self, known: Mapping[str, Size]) -> dict[str, Size]:
        """Each of their conversations, by id. What is `known` is not read again."""
        rows = await self._db.fetch(
            "SELECT session_id, token, last_seq FROM filrouge_sessions"
            " WHERE app_name = ? AND user_id = ?",
            *self._owner,
        )
        sizes, grown = {}, []
        for name, token, position in map(dict.values, rows):
            if (size := known.get(name, Size()))[:2] == (token, position):
                sizes[name] = size
            else:
                grown.append((name, size))
        for start in range(0, len(grown), _BATCH):
            sizes |= await self.some(dict(grown[start : start + _BATCH]))
        return sizes

    async def some(self, known: Mapping[str, Size]) -> dict[str, Size]:
        """These conversations as they are now, less those that do not exist."""
        values = ["(CAST(? AS TEXT), CAST(? AS BIGINT), CAST(? AS BIGINT))"] * len(known)
        newer = (
            "k.app_name = s.app_name AND k.user_id = s.user_id AND k.session_id = s.session_id"
            " AND k.version > known.version AND k.version > 0"
        )
        rows = await self._db.fetch(
            f"""WITH known (session_id, seq, version) AS (VALUES {", ".join(values)})
            SELECT s.session_id, s.token, s.last_seq,
                (SELECT max(k.version) FROM filrouge_keys k WHERE {newer}) AS version,
                (SELECT sum({_weight(self._db, "body")}) FROM filrouge_events
                    WHERE id > (s.sid << 28) + known.seq AND id <= (s.sid << 28) + s.last_seq
                ) AS events,
                (SELECT sum(length(l.key) + {_weight(self._db, "l.value")})
                    FROM filrouge_keys k CROSS JOIN filrouge_key_log l WHERE {newer}
                    AND l.app_name = k.app_name AND l.user_id = k.user_id AND l.key = k.key
                    AND l.session_id = k.session_id AND l.version > known.version
                ) AS writes
            FROM known CROSS JOIN filrouge_sessions s
            WHERE s.app_name = ? AND s.user_id = ? AND s.session_id = known.session_id""",
            *(each for name, size in known.items() for each in (name, size.position, size.version)),
            *self._owner,
        )
        sizes = {}
        for name, token, position, version, events, writes in map(dict.values, rows):
            if (old := known[name]).token in (0, token):
                added = old.events + int(events or 0), old.writes + int(writes or 0)
                sizes[name] = Size(token, position, version or old.version, *added)
            else:  # another conversation has taken the name
                sizes |= await self.some({name: Size()})
        return sizes

    async def state(self, session_id: str) -> int:
        """The current values of a conversation's session keys."""
        (row,) = await self._db.fetch(
            f"SELECT sum(length(key) + {_weight(self._db, 'value')}) AS weight"
            f" FROM filrouge_keys WHERE {_SCOPE}",
            *(*self._owner, session_id),
        )
        return int(row["weight"] or 0)

    async def latest_writes(self, session_id: str, key: str, limit: int) -> int:
        """The last values of a key of any scope."""
        (row,) = await self._db.fetch(
            f"SELECT sum(weight) AS weight FROM (SELECT {_weight(self._db, 'value')} AS weight"
            f" FROM filrouge_key_log WHERE {_SCOPE} AND key = ? ORDER BY version DESC LIMIT ?) t",
            *Address(*self._owner, session_id).scope(scope_of(check_name("key", key))),
            *(key, limit),
        )
        return int(row["weight"] or 0)
