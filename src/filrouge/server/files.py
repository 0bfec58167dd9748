"""Conversations' files, in the database so that every server has them."""

import asyncio
import base64
import hashlib
import io
import json
import os
import time
import uuid
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from filrouge.events.values import check_name
from filrouge.kit.server import StoredFile
from filrouge.server.refusals import Refusal, not_found
from filrouge.server.schema import SERVER
from filrouge.sql import Transaction
from filrouge.store import Address, Store
from filrouge.store.admin import Admin

CHUNK_BYTES = 768 * 1024
# What a file counts for at least, so that the quota also bounds their number.
SMALLEST_BYTES = 50_000

_USER = "app_name = ? AND user_id = ?"
_SESSION = f"{_USER} AND session_id = ?"


@dataclass(frozen=True)
class Files:
    """The versions of every file, in chunks, within each user's quota."""

    store: Store
    store_id: str
    quota_bytes: int

    async def save(
        self,
        owner: Address,
        name: str,
        content: io.BufferedIOBase,
        mime_type: str | None,
        metadata: Mapping[str, Any] | None = None,
    ) -> StoredFile:
        """Add a version of the file."""
        check_name("file name", name)
        content.seek(0)
        digest = await digest_of(content)
        size, user, file_id = content.seek(0, os.SEEK_END), owner[:2], uuid.uuid4().hex
        content.seek(0)
        async with SERVER.transaction(self.store) as tx:
            if tx.dialect == "postgres":  # one user's saves take turns, for versions and quota
                await tx.fetch("SELECT pg_advisory_xact_lock(hashtext(?), hashtext(?))", *user)
            await self._check_quota(tx, owner, size)
            (last,) = await tx.fetch(
                f"SELECT max(version) AS version FROM server_files WHERE {_SESSION} AND name = ?",
                *(*owner, name),
            )
            version = 0 if last["version"] is None else last["version"] + 1
            notes, now = dict(metadata or {}), time.time()
            file = StoredFile(*owner, name, version, file_id, size, digest, mime_type, now, notes)
            await tx.execute(
                "INSERT INTO server_files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(*astuple(file)[:-1], json.dumps(file.metadata, default=str)),
            )
            for position, chunk in enumerate(_encoded_chunks(content)):
                await tx.execute(
                    "INSERT INTO server_chunks VALUES (?, ?, ?, ?, ?)",
                    *(*user, file_id, position, chunk),
                )
        return file

    async def _check_quota(self, tx: Transaction, owner: Address, size: int) -> None:
        (used,) = await tx.fetch(
            f"SELECT sum(CASE WHEN size > {SMALLEST_BYTES} THEN size ELSE {SMALLEST_BYTES} END)"
            f" AS bytes FROM server_files WHERE {_USER}",
            *owner[:2],
        )
        if int(used["bytes"] or 0) + max(size, SMALLEST_BYTES) > self.quota_bytes:
            raise Refusal(
                413,
                "quota_exceeded",
                f"Your files would pass {self.quota_bytes:,} bytes. Delete a conversation.",
            )

    async def listed(self, owner: Address, name: str | None = None) -> list[StoredFile]:
        """Every version, oldest first."""
        if name is None:
            return await self.of(*owner)
        return await self._select(f"{_SESSION} AND name = ? ORDER BY version", *owner, name)

    async def of(self, app_name: str, user_id: str, session_id: str | None) -> list[StoredFile]:
        if session_id is None:
            return await self._select(f"{_USER} ORDER BY created", app_name, user_id)
        return await self._select(f"{_SESSION} ORDER BY created", app_name, user_id, session_id)

    async def _select(self, where: str, *args: str) -> list[StoredFile]:
        rows = await SERVER.fetch(self.store, f"SELECT * FROM server_files WHERE {where}", *args)
        return [StoredFile(**row | {"metadata": json.loads(row["metadata"])}) for row in rows]

    async def read(self, file: StoredFile) -> AsyncIterator[bytes]:
        for position in range(-(-file.size // CHUNK_BYTES)):
            rows = await SERVER.fetch(
                self.store,
                f"SELECT base64 FROM server_chunks WHERE {_USER} AND file_id = ? AND position = ?",
                *(file.app_name, file.user_id, file.id, position),
            )
            if not rows:
                raise not_found(f"{file.name} was deleted while it was being read.")
            yield base64.b64decode(rows[0]["base64"])

    async def copy_to(self, file: StoredFile, path: Path) -> None:
        """The file appears whole or not at all."""
        draft = path.with_name(uuid.uuid4().hex)
        try:
            with draft.open("wb") as output:
                async for chunk in self.read(file):
                    output.write(chunk)
            os.utime(draft, (file.created, file.created))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    async def delete(self, owner: Address, name: str | None = None) -> None:
        """Every version of one file, or all of a conversation's files."""
        if name is None:
            await self._delete(_SESSION, *owner)
        else:
            await self._delete(f"{_SESSION} AND name = ?", *owner, name)

    async def delete_version(self, file: StoredFile) -> None:
        await self._delete(f"{_USER} AND id = ?", file.app_name, file.user_id, file.id)

    async def delete_orphans(self) -> None:
        """The files of conversations that were deleted from elsewhere, as by `filrouge prune`."""
        rows = await SERVER.fetch(
            self.store,
            "SELECT app_name, user_id, session_id, max(created) AS latest FROM server_files"
            " WHERE session_id <> '' GROUP BY app_name, user_id, session_id",
        )
        latest = {Address(*names): created for *names, created in map(dict.values, rows)}
        for owner in await Admin(self.store).missing(list(latest)):
            # A newer file belongs to a conversation that has taken the name since.
            await self._delete(f"{_SESSION} AND created <= ?", *owner, latest[owner])

    async def _delete(self, where: str, *args: object) -> None:
        async with SERVER.transaction(self.store) as tx:
            rows = await tx.fetch(
                f"DELETE FROM server_files WHERE {where} RETURNING app_name, user_id, id", *args
            )
            for row in rows:
                await tx.execute(
                    f"DELETE FROM server_chunks WHERE {_USER} AND file_id = ?", *row.values()
                )


async def digest_of(content: io.BufferedIOBase) -> str:
    return (await asyncio.to_thread(hashlib.file_digest, content, "sha256")).hexdigest()


def _encoded_chunks(content: io.BufferedIOBase) -> Iterator[str]:
    while chunk := content.read(CHUNK_BYTES):
        yield base64.b64encode(chunk).decode()
