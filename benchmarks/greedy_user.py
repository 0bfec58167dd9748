"""One user asks for all that the default limits allow, while another reads. See docs/deploy.md.

python benchmarks/greedy_user.py    (Linux)
"""

import asyncio
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from filrouge import Store
from filrouge.server import tokens
from tests.server.processes import AGENTS, filrouge_server
from tests.server.serving import Client

TEXT, DENSE = "x" * 990_000, [{}] * 74_000


async def loads(greedy):
    """Each load's name and its requests, which are sent together."""

    async def ask(method, path, body=None):
        async with greedy.stream(method, path, json=body) as answer:
            async for _ in answer.aiter_raw():
                pass
        return answer.status_code

    files, text, dense = [await greedy.start("notes") for _ in range(3)]
    await files.upload("big", b"x" * 50_000_000)
    yield "16 downloads of 50 MB", [ask("GET", files.path + "/artifacts/big") for _ in range(16)]
    for talk, name, value in [(text, "1 MB of text", TEXT), (dense, "74,000 `{}`", DENSE)]:
        delta = {"stateDelta": {"theme": value}}

        async def fill(talk=talk, delta=delta):
            while (status := await ask("POST", "/run", talk.body("go", **delta))) == 200:
                pass
            return status

        yield f"Turns with {name}, until the conversation is full", [fill()]
        yield "8 reads of that conversation", [ask("GET", talk.path) for _ in range(8)]
        bodies = [(await greedy.start("notes")).body("go", **delta) for _ in range(50)]
        yield "50 such turns at once", [ask("POST", "/run", body) for body in bodies]


async def main(db):
    async with Store(db) as store:
        secrets = {name: (await tokens.create(store, name))[1] for name in ("greedy", "other")}
    with filrouge_server(db, AGENTS, "--only", "notes") as server:
        await server.ready()
        process = Path(f"/proc/{server.process.pid}")
        greedy, other = (Client(server.url, *each) for each in secrets.items())
        async with greedy, other:
            talk = await other.start("notes")
            print("| Load | Statuses | Peak memory | The other user's slowest read |")
            async for name, requests in loads(greedy):
                (process / "clear_refs").write_text("5")  # resets the peak
                answers, slowest = asyncio.gather(*requests), 0.0
                while not answers.done():
                    began = time.perf_counter()
                    (await talk.get("/state")).raise_for_status()
                    slowest = max(slowest, time.perf_counter() - began)
                    await asyncio.sleep(0.1)
                peak = int(re.search(r"VmHWM:\s+(\d+)", (process / "status").read_text())[1])
                statuses = dict(Counter(answers.result()))
                print(
                    f"| {name} | {statuses} | {peak / 977:.0f} MB | {slowest:.1f} s |", flush=True
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(f"{folder}/store.db"))
