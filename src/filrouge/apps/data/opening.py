"""Opening a file in a conversation. For trusted code only: it reads the path that it is given."""

import asyncio
import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filrouge.apps.data import copies
from filrouge.apps.data.reading import OnProgress, ReadOptions, in_background
from filrouge.apps.data.storage import ConversationRows, OpenedFile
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
    dataset of that name is replaced. Raises `InvalidInput` if the file cannot be read.
    """
    path, options = Path(path).absolute(), options or ReadOptions()
    name = (name or path.name).replace("\0", "").encode(errors="replace").decode()[-200:]
    stored = rows_of(conv)
    # The same file, opened in the same way, finds its copy again.
    identity = json.dumps([stored.session_id, name, str(path), asdict(options)])
    file = OpenedFile(hashlib.sha256(identity.encode()).hexdigest()[:32], name, path, options)
    folder = copies.user_folder(stored.app_name, stored.user_id) / file.id
    # Before the turn, so that a long reading neither holds the conversation nor times out.
    await in_background(
        lambda job: copies.current_copy(folder, path, name, options, job), on_progress
    )
    await stored.add_file(file)
    turn = await conv.call("dataset_profile", {"name": name}, state_delta={OPENING: file.id})
    profile = turn.tool_calls[0].result or {}
    if "error" in profile:
        raise InvalidInput(profile["error"])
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
