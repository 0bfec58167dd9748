"""Time a page of conversations in a small store and in a large one, and an erasure.

Pages are medians, with the two stores taking turns. The other figures are single runs.

python -m benchmarks.paging [CONVERSATIONS]
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time

from google.adk.events import Event
from google.genai import types

from filrouge import Store
from filrouge.events.values import encode_event
from filrouge.store.admin import Admin
from filrouge.store.appending import event_row
from filrouge.store.database import Database, event_row_id
from filrouge.store.service import engine_of
from tests.support.postgres import Postgres, find_binaries

PAGE = 20
ROUNDS = 100


def _with_rare_word(body: str, number: int) -> str:
    return body.replace("word ", f"rare{number} ", 1)


async def fill(db: Database, count: int) -> None:
    """One user has half of the conversations. Each has one message."""
    body, event = encode_event(Event(author="user", content=types.UserContent("word " * 200)))
    row = event_row(event, body)
    users = {n: "busy" if n % 2 else f"user{n}" for n in range(1, count + 1)}
    async with db.transaction() as tx:
        await tx.execute_many(
            "INSERT INTO filrouge_sessions"
            " (sid, app_name, user_id, session_id, token, created, updated, listed, last_seq)"
            " VALUES (?, 'app', ?, ?, ?, ?, ?, ?, 1)",
            [(n, user, f"s{n}", n, *[float(n)] * 3) for n, user in users.items()],
        )
        await tx.execute_many(
            "INSERT INTO filrouge_events VALUES (?, 'app', ?, ?, ?, ?)",
            [
                (event_row_id(n, 1), user, row.event_id, f"word rare{n}", _with_rare_word(body, n))
                for n, user in users.items()
            ],
        )
        if db.dialect == "postgres":
            await tx.execute("ANALYZE")  # as autovacuum would


def jobs(admin: Admin) -> dict:
    deep = "50.0~50"  # 49 conversations from the end

    def page(**options):
        return lambda: admin.conversations(limit=PAGE, **options)

    return {
        "first page": page(),
        "last pages": page(cursor=deep),
        "last pages of an app": page(cursor=deep, app="app"),
        "last pages of a user": page(cursor=deep, user="busy"),
        "a user's only one": page(user="user2"),
        "search, rare word": lambda: admin.search("rare7", limit=PAGE),
    }


async def compare(name: str, urls: list[str], large: int) -> None:
    async with Store(urls[0]) as small_store, Store(urls[1]) as large_store:
        admins = [Admin(small_store), Admin(large_store)]
        await fill(engine_of(small_store).db, 100)
        await fill(engine_of(large_store).db, large)
        for label in jobs(admins[0]):
            times = [[], []]
            for _ in range(ROUNDS):
                for admin, taken in zip(admins, times, strict=True):
                    job, start = jobs(admin)[label], time.perf_counter()
                    assert (await job()).items
                    taken.append(1000 * (time.perf_counter() - start))
            few, many = map(statistics.median, times)
            print(f"{name:11}{label:22}{few:7.2f} ms at 100 {many:7.2f} ms at {large:,}")
        start = time.perf_counter()
        await admins[1].search("word", limit=PAGE)
        print(f"{name:11}search, word in every message: {time.perf_counter() - start:.3f} s")
        start = time.perf_counter()
        await large_store.erase_user(app_name="app", user_id="user2")
        size = f" in {os.path.getsize(urls[1]) / 1e6:.0f} MB" if name == "SQLite" else ""
        print(f"{name:11}erase a user{size}: {time.perf_counter() - start:.2f} s")


def main() -> None:
    large = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(compare("SQLite", [f"{folder}/small.db", f"{folder}/large.db"], large))
    if find_binaries():
        with Postgres() as server:
            asyncio.run(compare("PostgreSQL", [server.new_database() for _ in range(2)], large))
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
