"""Import and search times on a generated catalogue.

python benchmarks/shop_search.py [--items 100000] [--db URL-of-an-empty-database]
"""

import argparse
import asyncio
import itertools
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from filrouge import Store
from filrouge.apps.shop.importing import browsing, import_catalogue
from filrouge.apps.shop.readers import read_catalogue
from filrouge.apps.shop.search import search
from filrouge.kit.tables import write_csv

KINDS = ["casque", "théière", "lamp", "chair", "écharpe", "kettle", "backpack", "cafetière"]
COLOURS = ["black", "white", "écru", "blue", "green", "doré", "grey", "orange"]
QUERIES_OF_EACH_KIND = 200


def generate(count, rng):
    """Names of four words; descriptions of twelve, from 30,000 with Zipf's frequencies."""
    syllables = [a + b for a in "bcdfglmnprtv" for b in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(3, 5))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(count):
        name = " ".join([*rng.sample(words, 2), rng.choice(KINDS), rng.choice(COLOURS)])
        description = " ".join(rng.choices(words, cum_weights=weights, k=12))
        yield (
            f"SKU-{number:06d}",
            name,
            rng.randint(100, 99_999) / 100,
            10,
            f"Quality. {description}",
        )


def mistype(word, rng):
    at, letter = rng.randrange(len(word) - 1), rng.choice("abcdefghijklmnopqrstuvwxyz")
    head, tail = word[:at], word[at:]
    swapped = tail[1] + tail[0] + tail[2:]
    return head + rng.choice([tail[1:], letter + tail, letter + tail[1:], swapped])


async def measure(db, file, rows, rng):
    async with Store(db) as store:
        for label in ("first import", "same file again"):
            start = time.perf_counter()
            await import_catalogue(store, read_catalogue(file))
            print(f"{label:24} {time.perf_counter() - start:6.1f} s")
        queries = {
            "SKU": lambda sku, words: sku.lower(),
            "name": lambda sku, words: " ".join(words).upper(),
            "name with a typo": lambda sku, words: f"{mistype(words[0], rng)} {words[2]}",
            "a word every item has": lambda sku, words: f"quality {words[0]}",
        }
        for label, query_for in queries.items():
            times, hits = [], 0
            for sku, name, *_ in rng.sample(rows, QUERIES_OF_EACH_KIND):
                query, start = query_for(sku, name.split()), time.perf_counter()
                async with browsing(store) as tx:
                    items = await search(tx, query, limit=10)
                times.append((time.perf_counter() - start) * 1000)
                hits += sku in [item.sku for item in items]
            median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(
                f"{label:24} median {median:.0f} ms, p95 {p95:.0f} ms, top 10: {hits}/{len(times)}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--db")
    args, rng = parser.parse_args(), random.Random(0)
    rows = list(generate(args.items, rng))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "catalogue.csv"
        write_csv(file, [("sku", "name", "price", "stock", "description"), *rows])
        asyncio.run(measure(args.db or str(Path(folder) / "shop.db"), file, rows, rng))
    print(f"{args.items:,} items; load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
