"""JSON Lines, or one JSON array of objects. A nested object's keys become `outer.inner`."""

import csv
import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from filrouge.apps.data.reading.job import Job
from filrouge.apps.data.reading.options import ReadOptions
from filrouge.apps.data.reading.source import (
    Input,
    Source,
    check_width,
    row_writer,
    scan_csv,
    write_rows,
)
from filrouge.apps.data.reading.text_files import TextFile
from filrouge.kit.tables import Unreadable, read_text
from filrouge.kit.tables.account import Skipped
from filrouge.kit.tables.options import MAX_BYTES

_MAX_ARRAY_BYTES = 50_000_000  # an array is parsed whole
_FLATTENED_LEVELS = 3


class _Number(str):
    """A number as it was written, so that no digit is lost."""


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number)


def json_source(given: Input, options: ReadOptions, job: Job) -> Source:
    name, scratch, allowance = given.name, given.scratch, given.allowance()
    file = TextFile(given.path, name, options.table.encoding, job)
    skipped = Skipped()
    places: dict[str, int] = {}
    widths = set()
    target = scratch / "rows.csv"
    with row_writer(target) as writer:
        for line, item in _items(file):
            if line in options.table.skip_rows:
                skipped.add("chosen", line)
                continue
            try:
                cells = dict(_flatten(item)) if isinstance(item, dict) else None
            except RecursionError:
                cells = None
            if cells is None:
                skipped.add("malformed", line)
                continue
            if not cells.keys() <= places.keys():
                for key in cells:
                    places.setdefault(key, len(places))
                check_width(name, len(places))
            widths.add(len(places))
            allowance.spend(writer.writerow([cells.get(key, "") for key in places] or [""]))
    if not places:
        raise Unreadable(
            f"{name} has neither one JSON object on each line, nor an array of them.",
            f"{name} n’a ni un objet JSON par ligne, ni un tableau d’objets.",
        )
    if len(widths) > 1:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
        with target.open(encoding="utf-8", newline="") as ragged:
            target = scratch / "padded.csv"
            write_rows(target, csv.reader(ragged), len(places), given.allowance())
    read_as = {"format": "jsonl", "encoding": file.encoding}
    return Source(scan_csv(target, len(places)), list(places), read_as, skipped)


def _items(file: TextFile) -> Iterator[tuple[int | None, object]]:
    with file.path.open("rb") as raw:
        start = raw.read(4096).decode(file.encoding, "ignore").lstrip("\ufeff \t\r\n")
    if start.startswith("[") and (array := _array(file)) is not None:
        yield from ((None, item) for item in array)
        return
    for number, line in enumerate(file.lines((0, 0.3)), 1):
        if line.strip():
            try:
                yield number, _DECODER.decode(line.rstrip().removesuffix(","))
            except (ValueError, RecursionError):
                yield number, None


def _array(file: TextFile) -> list[object] | None:
    if file.path.stat().st_size > _MAX_ARRAY_BYTES:
        raise Unreadable(
            f"{file.name} is a JSON array over the limit of {_MAX_ARRAY_BYTES // 10**6} MB: "
            "save it as JSON Lines.",
            f"{file.name} est un tableau JSON de plus de {_MAX_ARRAY_BYTES // 10**6} Mo : "
            "enregistrez-le en JSON Lines.",
        )
    try:
        return list(_DECODER.decode(read_text(file.path, file.encoding)))
    except (ValueError, RecursionError) as error:
        if any(line.startswith("{") for line in islice(file.lines(), 1, 3)):
            return None
        raise Unreadable(
            f"{file.name} is not valid JSON: {error}.",
            f"{file.name} n’est pas du JSON valide : {error}.",
        ) from None


def _flatten(item: dict[str, Any], prefix: str = "", level: int = 1) -> Iterator[tuple[str, str]]:
    for key, value in item.items():
        if isinstance(value, str):
            yield prefix + key, value.replace("\r", "").replace("\0", "")
        elif isinstance(value, dict) and value and level < _FLATTENED_LEVELS:
            yield from _flatten(value, f"{prefix}{key}.", level + 1)
        else:
            yield prefix + key, "" if value is None else _as_json(value)


def _as_json(value: object) -> str:
    if isinstance(value, list):
        return "[" + ",".join(map(_as_json, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_as_json(k)}:{_as_json(v)}" for k, v in value.items()) + "}"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
