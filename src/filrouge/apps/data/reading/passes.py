"""The passes over every row.

DuckDB gives each node of an expression its own buffer in each thread, so a wide table is handled
a few columns at a time.
"""

from collections.abc import Sequence
from pathlib import Path

from filrouge.apps.data.reading import casts
from filrouge.apps.data.reading.job import MIN_GROUP_ROWS, Job, literal
from filrouge.apps.data.reading.kinds import Kind
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.source import Source, one_file

EMPTY, TOTAL = -1, -2  # in the column `aside`; other numbers are places in `Source.aside`
_NARROW = 50
_GROUP_BYTES = 12_000_000
_ONE_THREAD_FROM = 250
_SQL_PER_PASS = 20_000  # characters, as a measure of nodes
_SQL_PER_CELL = 250


def prepare(source: Source, options: ReadOptions, copy: Path, job: Job) -> str:
    """A table of trimmed cells `t0`, `t1`…, and why a row is set `aside`."""
    indexes = range(len(source.header))
    narrow = len(indexes) <= _NARROW
    is_grid = source.lines is not None
    rows = {EMPTY: [""]} if is_grid and not options.keep_rows else {}
    rows |= {number: record.cells for number, (_, record) in enumerate(source.aside)}
    listed = ", ".join(f"t{i}" for i in indexes)
    branches = []
    for number, cells in rows.items():
        padded = [*cells, *[""] * len(indexes)][: len(indexes)]
        first = next((i for i in indexes if padded[i]), 0)
        whole = f"[{listed}] = [{', '.join(map(literal, padded))}]"
        branches.append(
            f"WHEN CASE WHEN t{first} = {literal(padded[first])} THEN {whole} END THEN {number}"
        )
    scan = source.scan
    if source.totals:
        scan = f"(SELECT *, row_number() OVER () - 1 AS n FROM {scan})"
        # Not IN, which may become a join that loses the order of the rows.
        branches.append(f"WHEN {_among('n', source.totals)} THEN {TOTAL}")
    aside = f"CASE {' '.join(branches)} END" if branches else "NULL::INTEGER"
    trim = casts.trim if narrow else "trim({})".format
    trimmed = ", ".join(f"{trim(f'r{i}')} AS t{i}" for i in indexes)
    numbered = f"SELECT {trimmed}{', n' if source.totals else ''} FROM {scan}"
    select = f"SELECT {listed}, {aside} AS aside FROM ({numbered})"
    if narrow:
        return f"({select})"
    staged = copy.with_name("cells.parquet")
    job.step(job.progress(), 0.35)
    write_copy(job, select, len(indexes), staged)
    return f"read_parquet({one_file(staged)})"


def _among(value: str, numbers: Sequence[int]) -> str:
    """A binary search, down to short lists. `numbers` are sorted."""
    if len(numbers) <= 500:
        return f"list_contains({list(numbers)}, {value})"
    low, high = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
    return f"CASE WHEN {value} < {high[0]} THEN {_among(value, low)} ELSE {_among(value, high)} END"


def sample(rows: str, width: int, count: int, options: ReadOptions, job: Job) -> list[set[str]]:
    """Each column's distinct values in the first rows."""
    found: list[set[str]] = []
    for start in range(0, width, _NARROW):
        indexes = range(start, min(start + _NARROW, width))
        first = job.run(f"FROM {_cells(rows, indexes, options)} WHERE aside IS NULL LIMIT {count}")
        found += [{row[i - start][:100] for row in first if row[i - start]} for i in indexes]
    return found


def write_typed(
    rows: str, kinds: Sequence[tuple[Kind, bool]], options: ReadOptions, copy: Path, job: Job
) -> None:
    """Write each column's values `c0`… and misfits `m0`…, given its kind and if it is forced."""
    groups: list[dict[int, tuple[str, str]]] = [{}]
    size = 0
    for i, (kind, forced) in enumerate(kinds):
        value = f"{(casts.forced_cast if forced else casts.cast)(f'x{i}', kind)} AS c{i}"
        condition = casts.misfit(f"x{i}", f"c{i}", kind)
        output = f"c{i}" + (f", CASE WHEN {condition} THEN x{i} END AS m{i}" if condition else "")
        if size > _SQL_PER_PASS:
            groups.append({})
            size = 0
        groups[-1][i] = value, output
        size += len(value + output) + _SQL_PER_CELL

    start = min(job.progress(), 0.55)
    share = (0.6 - start) / len(groups)
    parts = [copy.with_name(f"part-{n}.parquet") for n in range(len(groups))]
    for number, group in enumerate(groups):
        values, outputs = (", ".join(each) for each in zip(*group.values(), strict=True))
        typed = f"SELECT *, {values} FROM {_cells(rows, list(group), options)}"
        select = f"SELECT {outputs}{'' if number else ', aside'} FROM ({typed})"
        job.step(start + share * number, start + share * (number + 1))
        write_copy(job, select, len(group), parts[number] if len(groups) > 1 else copy)
    job.step(0.6)
    if len(groups) > 1:
        joined = " POSITIONAL JOIN ".join(
            f"read_parquet({one_file(part)}) AS p{n}" for n, part in enumerate(parts)
        )
        write_copy(job, f"FROM {joined}", len(kinds), copy)


def fit_row_groups(scan: str, job: Job) -> None:
    """Long texts take smaller row groups."""
    first = f"SELECT COLUMNS(*)::VARCHAR FROM {scan} LIMIT {MIN_GROUP_ROWS}"
    [(row_bytes,)] = job.run(f"SELECT avg(strlen(concat(*COLUMNS(*)))) FROM ({first})")
    job.group_rows = min(job.group_rows, int(_GROUP_BYTES / (row_bytes or 1)))
    if job.group_rows < MIN_GROUP_ROWS:  # each thread holds a group
        job.run("SET threads = 1")


def write_copy(job: Job, select: str, width: int, copy: Path) -> None:
    rows = max(min(1_000_000 // width, job.group_rows), MIN_GROUP_ROWS)
    [(threads,)] = job.run("SELECT current_setting('threads')")
    job.run(f"SET threads = {1 if width >= _ONE_THREAD_FROM else threads}")
    job.run(
        f"COPY ({select}) TO {literal(copy)} (FORMAT parquet, ROW_GROUP_SIZE {rows}, "
        "DICTIONARY_SIZE_LIMIT 1000, WRITE_BLOOM_FILTER false)"  # both cost more than they save
    )
    job.run(f"SET threads = {threads}")


def _cells(rows: str, indexes: Sequence[int], options: ReadOptions) -> str:
    """Cells `x0`, `x1`…, NULL where they are missing or set aside."""
    kept = ", ".join(
        f"CASE WHEN aside IS NULL AND NOT {casts.is_missing(f't{i}', options.markers)} "
        f"THEN t{i} END AS x{i}"
        for i in indexes
    )
    return f"(SELECT {kept}, aside FROM {rows})"
