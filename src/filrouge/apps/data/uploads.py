"""The data analyst's uploads. It reads paths, so each server keeps copies in its own cache."""

import asyncio
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from filrouge import ConversationRunner, InvalidInput, MissingExtra
from filrouge.apps.data import ReadOptions, copies, erase_files, open_file
from filrouge.apps.data.reading import in_background, profile_file
from filrouge.kit.server import OfferedFile, StoredFile, Upload, Uploads
from filrouge.kit.tables import Account, Unreadable


class DatasetUploads(Uploads):
    """The analyst's uploads: each becomes one of its conversation's datasets."""

    async def receive(self, upload: Upload) -> dict[str, Any]:
        file = await upload.keep()
        path = _path_of(file)
        if new := not path.is_file():
            self._make_folder(file)
            moved = await asyncio.to_thread(shutil.move, upload.path, path.with_name(file.id))
            os.replace(moved, path)
        try:
            options = ReadOptions.chosen(upload.options, upload.choices)
            return await open_file(upload.conversation, path, name=file.name, options=options)
        except (InvalidInput, MissingExtra) as error:
            if new:
                await asyncio.to_thread(copies.remove, path.parent)
            if isinstance(error, MissingExtra | Unreadable):  # which name no folder
                raise
            folders = re.escape(f"{copies.root()}{os.sep}") + r"(?:[\w.-]+[/\\])*"
            raise InvalidInput(re.sub(folders, "", str(error))) from None

    async def preview(self, file: OfferedFile) -> Account:
        options = ReadOptions.chosen(file.options, file.choices)
        read = partial(profile_file, file.path, file.path.name, options)
        return (await in_background(read)).account

    async def before_turn(self, conversation: ConversationRunner) -> None:
        address = conversation.app_name, conversation.user_id, conversation.session_id
        for file in await self.files.of(*address):
            path = _path_of(file)
            if path.is_file():
                os.utime(path.parent)  # the cache drops what is not used
            else:
                self._make_folder(file)
                await self.files.copy_to(file, path)

    async def sweep(self) -> None:
        for folder, address in await asyncio.to_thread(lambda: list(self._copies())):
            if await self.files.of(*address):
                continue
            await asyncio.to_thread(copies.remove, folder)
            app_name, user_id, _ = address
            if not await self.files.of(app_name, user_id, None):
                await asyncio.to_thread(erase_files, app_name=app_name, user_id=user_id)

    @property
    def _mark(self) -> str:
        """Several stores may share a cache: each sweeps only the copies that bear its mark."""
        return f"upload-{self.files.store_id}"

    def _make_folder(self, file: StoredFile) -> None:
        path = _path_of(file)
        for level in reversed(path.parents[:3]):
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.with_name(self._mark).write_text(json.dumps(_address(file)))

    def _copies(self) -> Iterator[tuple[Path, list[str]]]:
        for mark in copies.root().glob(f"*/*/{self._mark}"):
            with suppress(OSError, ValueError):
                yield mark.parent, json.loads(mark.read_text())


def _address(file: StoredFile) -> list[str]:
    return [file.app_name, file.user_id, file.session_id]


def _path_of(file: StoredFile) -> Path:
    """Nothing of the client's name is in it but a plain suffix."""
    suffix = PurePath(file.name).suffix
    suffix = suffix if suffix.isascii() and suffix[1:].isalnum() else ""
    identity = json.dumps([_address(file), file.name, file.digest])
    folder = hashlib.sha256(identity.encode()).hexdigest()[:32]
    return copies.user_folder(file.app_name, file.user_id) / folder / f"data{suffix[:12]}"
