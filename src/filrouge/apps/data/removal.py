"""Removing a dataset, with what was kept for it. A user's own file is never touched."""

import asyncio

from google.adk.tools import ToolContext

from filrouge.apps.data import copies, datasets
from filrouge.apps.data.datasets import DATASETS
from filrouge.apps.data.storage import ConversationRows, OpenedFile
from filrouge.apps.data.texts import TEXTS
from filrouge.errors import InvalidInput


async def remove(context: ToolContext, wanted: str, lang: str) -> str:
    """Remove the dataset, and return its name. Its upload goes with the last of its sheets."""
    if not wanted:
        raise InvalidInput(TEXTS(lang, "which_dataset"))
    stored, known = ConversationRows.of(context), dict(DATASETS.get(context))
    name = datasets.find(known, wanted, lang)
    file = await stored.file(known.pop(name).file_id or "")
    DATASETS.set(context, known)
    if file is None:
        return name
    versions = await stored.files_named(file.name)
    if any(each.file_id == version.id for each in known.values() for version in versions):
        await discard(stored, file)
        return name
    home = copies.user_folder(*stored.user)
    uploads = {version.path.parent for version in versions if version.path.parent.parent == home}
    if uploads and (artifacts := context.get_invocation_context().artifact_service):
        await artifacts.delete_artifact(
            app_name=stored.app_name,
            user_id=stored.user_id,
            session_id=stored.session_id,
            filename=file.name,
        )
        for folder in uploads:
            await asyncio.to_thread(copies.remove, folder)
    for version in versions:
        await discard(stored, version)
    return name


async def discard(stored: ConversationRows, file: OpenedFile) -> None:
    """Delete the file's row and its typed copy."""
    await stored.drop_file(file)
    await asyncio.to_thread(copies.remove, stored.folder(file))
