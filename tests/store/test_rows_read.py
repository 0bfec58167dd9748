"""A plan that PostgreSQL makes while the tables are empty must not read them whole once full."""

from filrouge import Store
from filrouge.store.backends.postgres import _payload
from filrouge.store.database import Address, Change, Write
from filrouge.store.service import engine_of

COUNT = 300
ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) AS n FROM pg_class WHERE relname ~ '^filrouge'
"""


async def test_a_commit_reads_only_the_rows_that_it_needs(postgres_url):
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
