"""Time and peak memory of `filrouge data profile`, beside DuckDB computing the same figures.

    python benchmarks/data_profile.py --megabytes 100 1000

Each run is a whole process, start-up included. The two results must agree.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import duckdb

BYTES_PER_ROW = 92
TYPES = {
    "order": "VARCHAR",
    "customer": "BIGINT",
    "day": "DATE",
    "postcode": "VARCHAR",
    "country": "VARCHAR",
    "product": "VARCHAR",
    "quantity": "BIGINT",
    "price": "DECIMAL(18, 2)",
    "weight": "DECIMAL(18, 3)",
    "comment": "VARCHAR",
}
# One row in 1,000 repeats the one before it, so that no column is a key.
ORDERS = """
SELECT 'ORD-' || (100000000 + i) AS "order", hash(i, 1) % 1000000 AS customer,
    DATE '2020-01-01' + (hash(i, 2) % 1800)::INTEGER AS day,
    lpad((hash(i, 3) % 96000)::VARCHAR, 5, '0') AS postcode,
    ['France', 'Belgique', 'Suisse', 'Québec'][1 + (hash(i, 4) % 4)::INTEGER] AS country,
    'Product ' || hash(i, 5) % 20000 AS product, 1 + hash(i, 6) % 12 AS quantity,
    (hash(i, 7) % 500000 / 100)::DECIMAL(18, 2) AS price,
    CASE WHEN hash(i, 8) % 20 > 0 THEN (hash(i, 9) % 90000 / 1000)::DECIMAL(18, 3) END AS weight,
    CASE WHEN hash(i, 10) % 2 = 0 THEN 'Left at door ' || hash(i, 11) % 5000 || ', no bell' END
        AS comment
FROM (SELECT range - (range % 1000 = 999)::INTEGER AS i FROM range({rows}))
"""


def generate(path, megabytes):
    orders = ORDERS.format(rows=int(megabytes) * 10**6 // BYTES_PER_ROW)
    duckdb.execute(f"COPY ({orders}) TO '{path}' (NULLSTR 'NA')")


def texts(values):
    missing, distinct, top = duckdb.execute(
        "SELECT coalesce(sum(n) FILTER (v IS NULL), 0), count(v), "
        "min((-n, v), 5) FILTER (n > 1 AND v NOT NULL) "
        f"FROM (SELECT v, count(*) AS n FROM {values} GROUP BY v)"
    ).fetchone()
    top = [{"value": value, "count": -count} for count, value in top or []]
    return {"missing": missing, "distinct": distinct, "top": top}


def quantities(values, sql_type):
    figures = {"missing": "count(*) - count(v)", "distinct": "count(DISTINCT v)"}
    if sql_type == "DATE":
        place, figures = (
            "epoch({}::DATE)",
            figures | {f: f"{f}(v)::VARCHAR" for f in ("min", "max")},
        )
    else:
        place = "{}::DOUBLE"
        figures |= {f: f"{f}(v)::DOUBLE" for f in ("min", "max", "mean", "sum")}
    found = duckdb.execute(f"SELECT {', '.join(figures.values())} FROM {values}").fetchone()
    found = dict(zip(figures, found, strict=True))
    v, low, high = map(place.format, ["v", f"'{found['min']}'", f"'{found['max']}'"])
    n = int(found["max"] - found["min"] + 1) if found["distinct"] <= 24 else 10
    bins = duckdb.execute(
        f"SELECT least(floor(({v} - {low}) * {n} / ({high} - {low})), {n - 1})::INTEGER, count(*) "
        f"FROM {values} WHERE v NOT NULL GROUP BY 1 ORDER BY 1"
    ).fetchall()
    found["histogram"] = [count for _, count in bins]
    return found if sql_type == "DATE" else found | spread(values)


def spread(values):
    (q1, median, q3), std = duckdb.execute(
        f"SELECT quantile_cont(v::DOUBLE, [0.25, 0.5, 0.75]), stddev_samp(v) FROM {values}"
    ).fetchone()
    reach = 1.5 * (q3 - q1)
    (outliers,) = duckdb.execute(
        f"SELECT count(*) FROM {values} WHERE v < {q1 - reach} OR v > {q3 + reach}"
    ).fetchone()
    return {"q1": q1, "median": median, "q3": q3, "std": std, "outliers": outliers}


def correlations():
    pairs = list(combinations([n for n, t in TYPES.items() if t not in ("VARCHAR", "DATE")], 2))
    listed = ", ".join(f"corr({a}, {b})" for a, b in pairs)
    found = zip(pairs, duckdb.execute(f"SELECT {listed} FROM t").fetchone(), strict=True)
    return sorted(found, key=lambda each: -abs(each[1]))[:5]


def direct(path):
    """What someone who knows the file would write: types given, no memory limit, one load."""
    duckdb.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
    duckdb.execute(f"CREATE TABLE t AS FROM read_csv(?, nullstr = 'NA', types = {TYPES})", [path])
    columns = []
    for name, sql_type in TYPES.items():
        values = f'(SELECT "{name}" AS v FROM t)'
        columns.append(texts(values) if sql_type == "VARCHAR" else quantities(values, sql_type))
    rows, distinct = duckdb.execute(
        "SELECT count(*), (SELECT count(*) FROM (SELECT DISTINCT * FROM t)) FROM t"
    ).fetchone()
    counts = {"rows": rows, "duplicate_rows": rows - distinct}
    print(json.dumps(counts | {"columns": columns, "correlations": correlations()}))


def measure(*arguments):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    seconds = time.perf_counter() - start
    return json.loads(output), (seconds, usage.ru_utime + usage.ru_stime, megabytes)


def check(ours, theirs):
    assert (ours["rows"], ours["duplicate_rows"]) == (theirs["rows"], theirs["duplicate_rows"])
    for column, expected in zip(ours["columns"], theirs["columns"], strict=True):
        for key, value in expected.items():
            close = 1e-11 if key == "std" else 1e-14  # DuckDB's running variance drifts
            assert column[key] == value or math.isclose(column[key], value, rel_tol=close), key
    for pair, (names, r) in zip(ours["correlations"], theirs["correlations"], strict=True):
        assert pair["columns"] == names and math.isclose(pair["r"], r, abs_tol=1e-11), names


def compare(megabytes, repeats):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "orders.csv"
        # In its own process: a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, "--generate", path, str(megabytes)], check=True)
        runs = {"filrouge": [], "DuckDB": []}
        for _ in range(repeats):
            ours, cost = measure("-m", "filrouge", "data", "profile", path, "--json")
            runs["filrouge"].append(cost)
            theirs, cost = measure(__file__, "--direct", path)
            runs["DuckDB"].append(cost)
            check(ours, theirs)
        size = path.stat().st_size / 10**6
    print(f"{size:,.0f} MB, {ours['rows']:,} rows; load average {os.getloadavg()[0]:.1f}")
    for name, costs in runs.items():
        seconds, cpu, memory = zip(*costs, strict=True)
        print(
            f"  {name:8} {statistics.median(seconds):6.1f} s  "
            f"{statistics.median(cpu):6.1f} s of CPU  {max(memory):6,.0f} MB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--direct", help=argparse.SUPPRESS)
    parser.add_argument("--generate", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.direct:
        direct(given.direct)
    elif given.generate:
        generate(*given.generate)
    else:
        for megabytes in given.megabytes:
            compare(megabytes, given.repeats)
