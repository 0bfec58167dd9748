"""No query plan reads a whole scope to find the few keys that it needs."""

import contextlib
import sqlite3

from filrouge import Store
from filrouge.store.backends.postgres import _payload
from filrouge.store.backends.sqlite_commit import _FRESH_KEYS
from filrouge.store.database import Address, Change, Write
from filrouge.store.loading import _KEYS
from filrouge.store.service import engine_of

COUNT = 300
ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) AS n FROM pg_class WHERE relname ~ '^filrouge'
"""


async def test_a_commit_reads_only_the_rows_that_it_needs(postgres_url):
    """Even by a plan that PostgreSQL made while the tables were empty."""
    async with Store(postgres_url) as store, engine_of(store).db.transaction() as tx:

        async def rows_read_by(change):
            (before,) = await tx.fetch(ROWS_READ)
            (row,) = await tx.fetch("SELECT filrouge_commit(?) AS outcome", _payload(change, None))
            assert row["outcome"].startswith('["ok"')
            return (await tx.fetch(ROWS_READ))[0]["n"] - before["n"]

        address = Address("app", "u", "s")
        await rows_read_by(Change(address, 1, create=True, updated=1.0))
        writes = [Write(f"app:k{number}", "1") for number in range(COUNT)]
        assert await rows_read_by(Change(address, 1, writes=writes)) < 5 * COUNT
        one = Change(address, 1, reads={"app:new": 0}, writes=writes[-1:], seen=[COUNT, 0, 0])
        assert 0 < await rows_read_by(one) < 10


async def test_sqlite_passes_over_the_keys_that_are_known(tmp_path):
    async with Store(str(tmp_path / "s.db")) as store:
        state = {f"app:k{number}": 1 for number in range(COUNT)}
        await store.create_session(app_name="app", user_id="u", state=state)
    steps, newer = [], ("app", "", "", COUNT - 1)
    with contextlib.closing(sqlite3.connect(tmp_path / "s.db")) as db:
        db.execute("SELECT 1 FROM filrouge_keys").close()  # reads the schema
        db.set_progress_handler(lambda: steps.append(1), 1)
        assert len(db.execute(_KEYS, newer).fetchall()) == 1
        assert len(db.execute(_FRESH_KEYS, newer * 3).fetchall()) == 3
    assert len(steps) < COUNT
