"""What a conversation remembers of its datasets, and the check that it is still true."""

import asyncio
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Literal

from google.adk.tools import ToolContext
from pydantic import BaseModel

from filrouge import InvalidInput, Key
from filrouge.apps.data import copies
from filrouge.apps.data.reading import in_background
from filrouge.apps.data.sandbox import RESERVED
from filrouge.apps.data.storage import ConversationRows, OpenedFile
from filrouge.apps.data.texts import TEXTS
from filrouge.kit.tables import fold

MAX_DATASETS = 50


class Dataset(BaseModel):
    """A dataset's shape, without any row. One that was only described has no table or file."""

    rows: int
    column_count: int
    columns: dict[str, str] = {}  # name -> type
    table: str | None = None
    fingerprint: str | None = None
    file_id: str | None = None


DATASETS = Key("datasets", dict[str, Dataset], default={})


def find(datasets: Mapping[str, Dataset], wanted: str, lang: str) -> str:
    """The dataset's name, from its name or its table's. With none, the latest."""
    if not datasets:
        raise InvalidInput(TEXTS(lang, "no_dataset"))
    if wanted in datasets or not wanted:
        return wanted or list(datasets)[-1]
    for name, dataset in reversed(list(datasets.items())):
        if fold(wanted) in (fold(name), fold(dataset.table or name)):
            return name
    raise InvalidInput(TEXTS(lang, "unknown", name=wanted[:200], known=", ".join(datasets)))


def remember(context: ToolContext, name: str, dataset: Dataset, lang: str) -> None:
    others = {key: value for key, value in DATASETS.get(context).items() if key != name}
    if len(others) >= MAX_DATASETS:
        raise InvalidInput(TEXTS(lang, "too_many", limit=MAX_DATASETS))
    DATASETS.set(context, {**others, name: dataset})


async def read(
    context: ToolContext, name: str, lang: str, file_id: str | None = None
) -> tuple[Dataset, copies.Copy, list[str]]:
    """The dataset as its file is now, its copy, and a notice if the file has changed."""
    datasets = DATASETS.get(context)
    known = datasets.get(name)
    stored = ConversationRows.of(context)
    opening = file_id is not None
    file_id = file_id or (known.file_id if known else None)
    file = await stored.file(file_id) if file_id else None
    if file is None or not await asyncio.to_thread(file.path.is_file):
        if file:
            await asyncio.to_thread(copies.remove, _folder(stored, file))
        shape = {"rows": known.rows, "columns": known.column_count} if known else {}
        raise InvalidInput(TEXTS(lang, "gone" if known else "no_dataset", name=name, **shape))
    copy = await in_background(
        lambda job: copies.current_copy(_folder(stored, file), file.path, name, file.options, job)
    )
    dataset = Dataset(
        rows=copy.figures["rows"],
        column_count=len(copy.figures["columns"]),
        columns={column["name"]: column["type"] for column in copy.figures["columns"]},
        table=(known and known.table) or _table_name(name, datasets),
        fingerprint=copy.fingerprint,
        file_id=file.id,
    )
    if opening or dataset != known:
        remember(context, name, dataset, lang)
    if known and known.fingerprint not in (None, copy.fingerprint):
        return dataset, copy, [TEXTS(lang, "changed", name=name, was=known.rows, now=dataset.rows)]
    return dataset, copy, []


async def status(
    stored: ConversationRows, dataset: Dataset
) -> Literal["described", "same", "changed", "gone"]:
    if dataset.file_id is None:
        return "described"
    file = await stored.file(dataset.file_id)
    if file is None or not await asyncio.to_thread(file.path.is_file):
        return "gone"
    try:
        now = await in_background(
            lambda job: copies.fingerprint(_folder(stored, file), file.path, job)
        )
    except OSError:
        return "gone"
    return "same" if now == dataset.fingerprint else "changed"


def _folder(stored: ConversationRows, file: OpenedFile) -> Path:
    return copies.user_folder(stored.app_name, stored.user_id) / file.id


def _table_name(name: str, datasets: Mapping[str, Dataset]) -> str:
    """A name that SQL takes without quotes: `Ventes 2024.xlsx` is `ventes_2024`."""
    plain = unicodedata.normalize("NFKD", PurePath(name).stem).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall("[a-z0-9]+", plain.lower()))[:60] or "data"
    if stem[0].isdigit() or stem in RESERVED:
        stem = f"data_{stem}"
    taken = {dataset.table for dataset in datasets.values()}
    names = (stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2)))
    return next(table for table in names if table not in taken)
