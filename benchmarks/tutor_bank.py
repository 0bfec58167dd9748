"""Time an import, and a question with its answer, on a small bank and on a large one.

python benchmarks/tutor_bank.py [EMPTY-DATABASE-URL]
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from filrouge import ConversationRunner, Store
from filrouge.apps.tutor import saving
from filrouge.apps.tutor.agent import build_app
from filrouge.apps.tutor.readers import read_questions

SIZES = (100, 50_000)
ROUNDS = 60


async def import_bank(store, folder, size):
    path = folder / f"{size}.csv"
    rows = (f"What follows {n}?,{n + 1},{n % 5 + 1},notion {n % 40}\n" for n in range(size))
    path.write_text("question,answer,level,notion\n" + "".join(rows))
    start = time.perf_counter()
    await saving.add_file(store, path, read_questions(path).questions)
    return time.perf_counter() - start


async def one_round(conv, number):
    start = time.perf_counter()
    asked = (await conv.call("next_question")).tool_calls[0].result
    right = str(int(asked["prompt"].split()[-1][:-1]) + 1)
    turn = await conv.call("answer_question", {"answer": right if number % 3 else "no idea"})
    assert turn.tool_calls[0].result["correct"] == bool(number % 3)
    return time.perf_counter() - start


async def main(folder):
    async with Store(sys.argv[1] if len(sys.argv) > 1 else str(folder / "bench.db")) as store:
        learners, times = {}, {size: [] for size in SIZES}
        for size in SIZES:
            first, again = [await import_bank(store, folder, size) for _ in range(2)]
            print(f"{size:>6} questions: import {first:.1f} s, again {again:.1f} s")
            learners[size] = ConversationRunner(
                build_app(), store=store, state={"theme": str(size)}
            )
        # In alternation, so that a busy machine weighs on both alike.
        for number in range(ROUNDS):
            for size, conv in learners.items():
                times[size].append(await one_round(conv, number))
        for size, conv in learners.items():
            await conv.close()
            print(f"{size:>6} questions: ask and answer, median {median(times[size]) * 1e3:.0f} ms")
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
