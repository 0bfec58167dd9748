"""Opening a file in a conversation. For trusted code only: it reads the path that it is given."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filrouge.apps.data import copies
from filrouge.apps.data.reading import OnProgress, ReadOptions
from filrouge.apps.data.reading.confined import Allowance
from filrouge.apps.data.storage import ConversationRows
from filrouge.errors import InvalidInput

if TYPE_CHECKING:
    from filrouge import ConversationRunner

OPENING = "temp:opening"


async def open_file(
    conv: "ConversationRunner",
    path: str | Path,
    *,
    name: str | None = None,
    options: ReadOptions | None = None,
    on_progress: OnProgress | None = None,
) -> dict[str, Any]:
    """Make a file one of the conversation's datasets, and return its profile.

    The file must stay at `path`. `name` is what the user calls it, by default the file's name; a
    dataset of that name is replaced. But if `options` names another sheet than that dataset's, the
    sheet opens beside it, as `NAME [SHEET]`. Raises `InvalidInput` if the file cannot be read.
    """
    path = Path(path).absolute()
    return await open_within(None, conv, path, name or path.name, options, on_progress)


async def open_within(
    allowance: Allowance | None,
    conv: "ConversationRunner",
    path: Path,
    name: str,
    options: ReadOptions | None,
    on_progress: OnProgress | None = None,
) -> dict[str, Any]:
    """`open_file`, within a server's limits. A file that is refused leaves nothing."""
    from filrouge.apps.data import datasets, removal  # they import ADK

    name = name.replace("\0", "").encode(errors="replace").decode()[-200:]
    stored = rows_of(conv)
    file = stored.to_open(name, path, options or ReadOptions(), allowance)
    is_new = await stored.file(file.id) is None
    # Before the turn, so that a long reading neither holds the conversation nor times out.
    await datasets.copy_of(stored, file, on_progress)
    try:
        await stored.add_file(file)
        turn = await conv.call("dataset_profile", {"name": name}, state_delta={OPENING: file.id})
        profile = turn.tool_calls[0].result or {}
        if "error" in profile:
            raise InvalidInput(profile["error"])
    except Exception:
        saved = (await conv.state()).get(datasets.DATASETS.name, {}).values()
        if is_new and all(dataset.get("file_id") != file.id for dataset in saved):
            await removal.discard(stored, file)
        raise
    return profile


async def close_files(conv: "ConversationRunner") -> None:
    """Delete a conversation's plots, paths and copies. Call it before `conv.forget()`."""
    names = {"app_name": conv.app_name, "user_id": conv.user_id, "session_id": conv.session_id}
    await clear_conversation(conv.session_service, **names)


async def clear_conversation(store: Any, *, app_name: str, user_id: str, session_id: str) -> None:
    for folder in await ConversationRows(store, app_name, user_id, session_id).clear():
        await asyncio.to_thread(copies.remove, folder)


def rows_of(conv: "ConversationRunner") -> ConversationRows:
    return ConversationRows(conv.session_service, conv.app_name, conv.user_id, conv.session_id)
