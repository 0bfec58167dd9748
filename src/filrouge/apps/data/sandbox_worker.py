"""The process that runs one untrusted query: a JSON request in, a JSON answer out.

It imports little of filrouge, so that it starts quickly. There are two fences, and each holds
without the other: the statement's tree is checked, and DuckDB is locked out of all other files.
"""

import glob
import json
import math
import os
import re
import sys
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

from filrouge.apps.data.sandbox_limits import limit_process

_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "json_each"}
# With the macros that read the catalogue. A test checks the list against DuckDB's own.
_SERVER_FUNCTIONS = re.compile(
    "current_setting|getenv|getvariable|write_log|json_serialize_plan"
    "|pg_get_.*|format_type|get_block_size"
)
_CELL_CHARACTERS = 500


class Refused(Exception):
    """A query that is not allowed."""


def connect(request: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(
        config={
            "memory_limit": f"{request['memory_mb']}MB",
            "threads": 2,
            "temp_directory": request["spill"],
            "max_temp_directory_size": "4GB",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": False,
        }
    )
    db.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    paths = [request["output"]] if "output" in request else []
    for name, (path, select) in request["tables"].items():
        paths += [path, glob.escape(path)]
        file = db.read_parquet(glob.escape(path), hive_partitioning=False)
        file.filter("aside IS NULL").project(select).create_view(name)
    db.execute("SET allowed_paths = ?", [paths])
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    return db


def check(db: duckdb.DuckDBPyConnection, sql: str, tables: set[str]) -> None:
    tree = json.loads(db.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0])
    if tree["error"] and tree["error_type"] == "parser":
        raise duckdb.ParserException(tree["error_message"])
    if tree["error"] or len(tree["statements"]) != 1:
        # DuckDB would first create a type for the values that it finds.
        hint = ", so a PIVOT must list its values: ON x IN (…)" if "pivot" in sql.lower() else ""
        raise Refused(f"only one SELECT statement can run{hint}")
    nodes = list(_nodes(tree))
    named = {entry["key"].lower() for n in nodes for entry in n.get("cte_map", {}).get("map", [])}
    for node in nodes:
        if node.get("type") == "BASE_TABLE":
            table = node["table_name"].lower()
            schema = {node.get(part, "").lower() for part in ("catalog_name", "schema_name")}
            if schema - {"", "main", "memory"}:
                raise Refused(f"{table!r} is not an opened dataset")
            # A WITH elsewhere in the statement must not vouch for a path or a system view.
            local = table in named and table.isidentifier()
            if not (table in tables or (local and not _is_system_view(db, table))):
                raise Refused(f"{table!r} is not an opened dataset")
        elif node.get("type") == "SHOW_REF" and not node.get("query"):
            # SHOW also takes the name of a setting.
            shown = node["table_name"].lower().strip('"')
            if shown not in (*tables, "tables", "__show_tables_expanded"):
                raise Refused(f"{shown!r} is not an opened dataset")
        elif node.get("type") == "TABLE_FUNCTION":
            function = node["function"]["function_name"].lower()
            if function not in _TABLE_FUNCTIONS:
                raise Refused(f"{function}() reaches outside the opened datasets")
        elif _SERVER_FUNCTIONS.fullmatch(str(node.get("function_name", "")).lower()):
            raise Refused(f"{node['function_name']}() reaches outside the opened datasets")


def _is_system_view(db: duckdb.DuckDBPyConnection, name: str) -> bool:
    found = db.execute("FROM duckdb_views() WHERE internal AND view_name = ?", [name]).fetchall()
    return bool(found) and name.startswith(("duckdb_", "pg_", "sqlite_", "pragma_"))


def _nodes(tree: object) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _nodes(branch)


def run(request: dict[str, Any]) -> dict[str, Any]:
    db = connect(request)
    check(db, request["sql"], set(request["tables"]))
    result = db.sql(_without_semicolon(request["sql"]))
    if "output" in request:
        from filrouge.apps.data.writers import write

        return {"saved": write(db, result, request["format"], Path(request["output"]))}
    types = [str(each) for each in result.types]
    # Python needs a further package for a time zone, and cannot hold every interval.
    cells = [
        f"#{n}::VARCHAR" if "ZONE" in each or each == "INTERVAL" else f"#{n}"
        for n, each in enumerate(types, 1)
    ]
    fetched = result.limit(request["max_rows"] + 1).project(", ".join(cells)).fetchall()
    columns = [name[:200] for name in result.columns]
    rows, size = [], len(json.dumps(columns + types))
    if size > request["max_characters"]:
        raise Refused("the result has too many columns; select fewer")
    for row in fetched[: request["max_rows"]]:
        values = [_plain(value) for value in row]
        size += len(json.dumps(values, ensure_ascii=False))
        if size > request["max_characters"]:
            break
        rows.append(values)
    return {"columns": columns, "types": types, "rows": rows, "truncated": len(rows) < len(fetched)}


def _without_semicolon(sql: str) -> str:
    """The statement becomes a subquery, and a comment may follow its semicolon."""
    encoded = sql.encode()
    for place, _ in reversed(duckdb.tokenize(sql)):
        if not encoded.startswith((b";", b"--", b"/*"), place):
            break
        encoded = encoded[:place]
    return encoded.decode()


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        if value == value.to_integral_value():
            return int(value)
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    nested = isinstance(value, list | tuple | dict)
    text = (
        json.dumps(value, default=_plain, ensure_ascii=False, skipkeys=True)
        if nested
        else str(value)
    )
    return text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + "…"


def main() -> None:
    request = json.load(sys.stdin)
    limit_process(request["seconds"], 2 * request["memory_mb"])
    try:
        answer = run(request)
    except Refused as refusal:
        answer = {"error": f"Refused: {refusal}."}
    except (duckdb.OutOfMemoryException, MemoryError):
        answer = {
            "error": f"The query was stopped at the limit of {request['memory_mb']} MB of memory."
        }
    except Exception as error:
        message = str(error).replace(os.getcwd(), "…")
        for path, _ in request["tables"].values():
            message = message.replace(os.path.dirname(os.path.abspath(path)), "…")
        answer = {"error": message[:1000]}
    print(json.dumps(answer), flush=True)
    os._exit(0)  # nothing is left to save, and tearing DuckDB down takes time


if __name__ == "__main__":
    main()
