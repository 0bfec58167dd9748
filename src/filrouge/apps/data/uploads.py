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

from filrouge import ConversationRunner, InvalidInput
from filrouge.apps.data import ReadOptions, copies, erase_files
from filrouge.apps.data.datasets import READINGS
from filrouge.apps.data.opening import open_within
from filrouge.apps.data.reading import in_background
from filrouge.apps.data.reading.confined import Allowance, profile_confined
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
            allowance = Allowance(upload.seconds, self.files.quota_bytes)
            return await open_within(allowance, upload.conversation, path, file.name, options)
        except Exception as error:
            if new:  # if a dataset names it after all, the next turn fetches it again
                await asyncio.to_thread(copies.remove, path.parent)
            if isinstance(error, Unreadable) or not isinstance(error, InvalidInput):
                raise
            folders = re.escape(f"{copies.root()}{os.sep}") + r"(?:[\w.-]+[/\\])*"
            raise InvalidInput(re.sub(folders, "", str(error))) from None

    async def preview(self, file: OfferedFile) -> Account:
        options = ReadOptions.chosen(file.options, file.choices)
        allowance = Allowance(file.seconds, self.files.quota_bytes)
        read = partial(profile_confined, file.path, file.path.name, options, allowance=allowance)
        async with READINGS.taken_by((file.app_name, file.user_id)):
            return (await in_background(read)).account

    async def before_turn(self, conversation: ConversationRunner) -> None:
        await self.fetch(conversation.app_name, conversation.user_id, conversation.session_id)

    async def fetch(self, app_name: str, user_id: str, session_id: str) -> None:
        """Copy to this machine those of the conversation's files that it lacks."""
        for file in await self.files.of(app_name, user_id, session_id):
            path = _path_of(file)
            if path.is_file():
                os.utime(path.parent)  # the cache drops what is not used
            else:
                self._make_folder(file)
                await self.files.copy_to(file, path)

    async def sweep(self) -> None:
        for folder, address in await asyncio.to_thread(lambda: list(self._copies())):
            if any(_path_of(file).parent == folder for file in await self.files.of(*address)):
                continue
            await asyncio.to_thread(copies.remove, folder)
            app_name, user_id, _ = address
            kept = {file.digest[:16] for file in await self.files.of(app_name, user_id, None)}
            if not kept:
                await asyncio.to_thread(erase_files, app_name=app_name, user_id=user_id)
            for typed in list(folder.parent.glob(copies.TYPED)):
                if typed.stem not in kept:
                    await asyncio.to_thread(copies.remove, typed.parent)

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
