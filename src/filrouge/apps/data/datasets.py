"""What a conversation remembers of its datasets, and the check that it is still true."""

import asyncio
import re
import unicodedata
from collections.abc import Mapping
from pathlib import PurePath
from typing import Literal

from google.adk.tools import ToolContext
from pydantic import BaseModel

from filrouge import InvalidInput, Key
from filrouge.apps.data import copies
from filrouge.apps.data.places import Places
from filrouge.apps.data.reading import OnProgress, in_background
from filrouge.apps.data.sandbox import RESERVED
from filrouge.apps.data.storage import ConversationRows, OpenedFile
from filrouge.apps.data.texts import TEXTS
from filrouge.kit.tables import fold

MAX_DATASETS = 50
READINGS = Places(4)


class Dataset(BaseModel):
    """A dataset's shape, without any row. One that was only described has no table or file."""

    rows: int
    column_count: int
    columns: dict[str, str] = {}  # name -> type
    table: str | None = None
    fingerprint: str | None = None
    file_id: str | None = None
    sheet: str | None = None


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
    stems = [name for name in datasets if fold(wanted) == fold(PurePath(name).stem)]
    if len(stems) == 1:
        return stems[0]
    raise InvalidInput(TEXTS(lang, "unknown", name=wanted[:200], known=", ".join(datasets)))


def whole_table(datasets: Mapping[str, Dataset], name: str, lang: str) -> str:
    """The SQL for all of a dataset's rows."""
    if datasets[name].table is None:
        raise InvalidInput(TEXTS(lang, "only_described", name=name))
    return f'FROM "{datasets[name].table}"'


def remember(context: ToolContext, name: str, dataset: Dataset, lang: str) -> None:
    others = {key: value for key, value in DATASETS.get(context).items() if key != name}
    if len(others) >= MAX_DATASETS:
        raise InvalidInput(TEXTS(lang, "too_many", limit=MAX_DATASETS))
    DATASETS.set(context, {**others, name: dataset})


async def copy_of(
    stored: ConversationRows, file: OpenedFile, on_progress: OnProgress | None = None
) -> copies.Copy:
    """The file's typed copy. To make one, it waits for the user's other readings."""
    folder = stored.folder(file)
    if copy := copies.ready_copy(folder, file.path):
        return copy
    async with READINGS.taken_by(stored.user):
        return await in_background(
            lambda job: copies.current_copy(
                folder, file.path, file.name, file.options, job, file.allowance
            ),
            on_progress,
        )


async def read(
    stored: ConversationRows,
    datasets: Mapping[str, Dataset],
    name: str,
    lang: str,
    file_id: str | None = None,
) -> tuple[Dataset, copies.Copy, list[str]]:
    """The dataset as its file is now, its copy, and a notice if the file has changed."""
    known = datasets.get(name)
    file_id = file_id or (known.file_id if known else None)
    file = await stored.file(file_id) if file_id else None
    if file is None or not await asyncio.to_thread(file.path.is_file):
        if file:
            await asyncio.to_thread(copies.remove, stored.folder(file))
        shape = {"rows": known.rows, "columns": known.column_count} if known else {}
        raise InvalidInput(TEXTS(lang, "gone" if known else "no_dataset", name=name, **shape))
    copy = await copy_of(stored, file)
    sheet = copy.figures["read_as"].get("sheet")
    words = PurePath(file.name).stem + f" {sheet}" * (name != file.name)
    dataset = Dataset(
        rows=copy.figures["rows"],
        column_count=len(copy.figures["columns"]),
        columns={column["name"]: column["type"] for column in copy.figures["columns"]},
        table=(known and known.table) or _table_name(words, datasets),
        fingerprint=copy.fingerprint,
        file_id=file.id,
        sheet=sheet,
    )
    if known and known.fingerprint not in (None, copy.fingerprint):
        return dataset, copy, [TEXTS(lang, "changed", name=name, was=known.rows, now=dataset.rows)]
    return dataset, copy, []


async def tables_for(
    sql: str, stored: ConversationRows, datasets: Mapping[str, Dataset], lang: str
) -> tuple[dict[str, copies.Copy], dict[str, Dataset], list[str]]:
    """The copies that the SQL names, those datasets that have changed, and notices.

    No other file is read, so that one that is lost spoils only its own queries.
    """
    words = set(re.findall(r"\w+", sql.lower()))
    listing = {"show", "tables"} <= words
    tables: dict[str, copies.Copy] = {}
    changed: dict[str, Dataset] = {}
    notices: list[str] = []
    for name, known in datasets.items():
        if known.table and (listing or known.table in words):
            try:
                dataset, tables[known.table], told = await read(stored, datasets, name, lang)
            except InvalidInput as error:
                if known.table in words:
                    raise
                notices.append(str(error))
            else:
                changed |= {name: dataset} if dataset != known else {}
                notices += told
    return tables, changed, notices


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
            lambda job: copies.fingerprint(stored.folder(file), file.path, job)
        )
    except OSError:
        return "gone"
    return "same" if now == dataset.fingerprint else "changed"


def _table_name(words: str, datasets: Mapping[str, Dataset]) -> str:
    """A name that SQL takes without quotes: `Ventes 2024` is `ventes_2024`."""
    plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall("[a-z0-9]+", plain.lower()))[:60] or "data"
    if stem[0].isdigit() or stem in RESERVED:
        stem = f"data_{stem}"
    taken = {dataset.table for dataset in datasets.values()}
    names = (stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2)))
    return next(table for table in names if table not in taken)
