"""Which dataset an opened file becomes. Each sheet of a workbook can be one."""

import asyncio
from dataclasses import replace

from google.adk.tools import ToolContext

from filrouge.apps.data import copies, datasets, removal
from filrouge.apps.data.datasets import DATASETS, Dataset
from filrouge.apps.data.reading import ReadOptions
from filrouge.apps.data.storage import ConversationRows, OpenedFile
from filrouge.apps.data.texts import TEXTS
from filrouge.errors import InvalidInput

Opened = tuple[str, Dataset, copies.Copy, list[str]]  # the last are notices


async def admit(context: ToolContext, file_id: str, lang: str) -> Opened:
    """Remember a file as the latest dataset, in the place of its earlier version."""
    stored, known = ConversationRows.of(context), DATASETS.get(context)
    if (file := await stored.file(file_id)) is None:
        raise InvalidInput(TEXTS(lang, "no_dataset"))
    earlier = {each.id: each for each in await stored.files_named(file.name)}
    siblings = {name: d for name, d in known.items() if d.file_id in earlier}
    sheet = (await datasets.copy_of(stored, file)).figures["read_as"].get("sheet")
    name = next((name for name, each in siblings.items() if sheet and each.sheet == sheet), None)
    if name is None:
        is_beside = sheet and file.options.table.sheet and file.name in siblings
        name = f"{file.name} [{sheet}]" if is_beside else file.name
    dataset, copy, notices = await datasets.read(stored, known, name, lang, file.id)
    # A join must not mix two versions of one workbook.
    for other, sibling in siblings.items():
        before = earlier[sibling.file_id or ""]
        if other != name and sibling.sheet and before.path != file.path:
            newer = _sheet_of(stored, replace(file, options=before.options), sibling.sheet)
            try:
                await datasets.copy_of(stored, newer)
            except InvalidInput as error:
                notices.append(TEXTS(lang, "stale_sheet", name=other, why=error))
                continue
            await stored.add_file(newer)
            reread, _, told = await datasets.read(stored, known, other, lang, newer.id)
            datasets.remember(context, other, reread, lang)
            notices += told
    datasets.remember(context, name, dataset, lang)
    # Their rows stay, since a rewind may bring them back.
    for unused in earlier.keys() - {each.file_id for each in DATASETS.get(context).values()}:
        await asyncio.to_thread(copies.remove, stored.folder(earlier[unused]))
    return name, dataset, copy, notices


async def open_beside(context: ToolContext, wanted: str, sheet: str, lang: str) -> Opened:
    """Open another sheet of the workbook that the dataset `wanted` comes from."""
    stored, known = ConversationRows.of(context), DATASETS.get(context)
    books = [name for name, dataset in known.items() if dataset.sheet]
    name = datasets.find(known, wanted or "".join(books[-1:]), lang)
    dataset, _, _ = await datasets.read(stored, known, name, lang)
    book = await stored.file(dataset.file_id or "")
    if not (book and dataset.sheet and sheet):
        raise InvalidInput(TEXTS(lang, "no_workbook"))
    # A correction belongs to the sheet that it was made for.
    file = _sheet_of(stored, replace(book, options=ReadOptions()), sheet)
    is_new = await stored.file(file.id) is None
    await datasets.copy_of(stored, file)
    await stored.add_file(file)
    try:
        return await admit(context, file.id, lang)
    except InvalidInput:
        if is_new:
            await removal.discard(stored, file)
        raise


def _sheet_of(stored: ConversationRows, book: OpenedFile, sheet: str) -> OpenedFile:
    options = replace(book.options, table=replace(book.options.table, sheet=sheet))
    return stored.to_open(book.name, book.path, options, book.allowance)
