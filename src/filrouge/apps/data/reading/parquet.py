"""Parquet, whose columns come with their types."""

from pathlib import Path

from filrouge.apps.data.reading.convert import Column, convert, name_columns
from filrouge.apps.data.reading.job import Job, quoted
from filrouge.apps.data.reading.kinds import Kind, is_identifier
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.passes import fit_row_groups, write_copy
from filrouge.apps.data.reading.source import Source, check_width, one_file
from filrouge.kit.tables.account import Skipped


def read_parquet(
    path: Path, name: str, options: ReadOptions, copy: Path, job: Job
) -> tuple[Source, list[Column]]:
    scan = f"read_parquet({one_file(path)})"
    stored = [row[:2] for row in job.run(f"DESCRIBE SELECT * FROM {scan}")]
    check_width(name, len(stored))
    header = [title for title, _ in stored]
    source = Source(scan, header, {"format": "parquet"}, Skipped())
    columns = name_columns(header, options)
    if any(column.forced not in (None, "text") for column in columns):
        # Text is to be parsed, so the file is read as a CSV's cells would be.
        cells = ", ".join(
            f"coalesce({quoted(title)}::VARCHAR, '') AS r{i}" for i, title in enumerate(header)
        )
        source.scan = f"(SELECT {cells} FROM {scan})"
        return source, convert(source, options, copy, job)

    values = []
    for column, (title, sql_type) in zip(columns, stored, strict=True):
        cell = quoted(title)
        column.kind, value = _typed(cell, "VARCHAR" if column.forced else sql_type)
        if column.kind.type == "integer":
            first = f"SELECT {cell}::VARCHAR FROM {scan} WHERE {cell} NOT NULL LIMIT 200"
            if is_identifier(column.name, {text for (text,) in job.run(first)}):
                column.kind, value = Kind("text", "identifier"), f"{cell}::VARCHAR"
        elif column.kind.scale is None:
            [(column.unreadable,)] = job.run(f"SELECT count(*) FROM {scan} WHERE isinf({cell})")
        values.append(f"{value} AS c{column.index}")
    fit_row_groups(scan, job)
    job.step(0, 0.6)
    select = f"SELECT {', '.join(values)}, NULL::INTEGER AS aside FROM {scan}"
    write_copy(job, select, len(columns), copy)
    return source, columns


def _typed(cell: str, sql_type: str) -> tuple[Kind, str]:
    if sql_type.endswith("]") or sql_type.startswith(("STRUCT", "MAP", "UNION")):
        return Kind("text"), f"to_json({cell})::VARCHAR"
    if sql_type.endswith(("INT", "INTEGER")):
        return Kind("integer"), cell
    if sql_type.startswith("DECIMAL"):
        return Kind("number", scale=int(sql_type.rstrip(")").split(",")[1])), cell
    if sql_type in ("FLOAT", "DOUBLE"):
        # Through text, a single-precision 0.1 stays 0.1.
        double = f"{cell}::VARCHAR::DOUBLE" if sql_type == "FLOAT" else cell
        return Kind("number", scale=None), f"CASE WHEN isfinite({cell}) THEN {double} END"
    if sql_type == "DATE":
        return Kind("date"), f"CASE WHEN isfinite({cell}) THEN {cell} END"
    if sql_type.startswith("TIMESTAMP"):
        kind = Kind("datetime", zoned="ZONE" in sql_type)
        return kind, f"CASE WHEN isfinite({cell}) THEN {cell}::TIMESTAMP END"
    if sql_type == "BOOLEAN":
        return Kind("boolean"), cell
    return Kind("text"), f"{cell}::VARCHAR"
