"""ADK's artifact service on the server's files: an agent reads uploads, and saves its own."""

import io
from typing import Any
from urllib.parse import quote

from google.adk.artifacts import BaseArtifactService
from google.adk.artifacts.base_artifact_service import ArtifactVersion
from google.genai import types

from filrouge.errors import InvalidInput
from filrouge.kit.server import StoredFile
from filrouge.server.files import Files
from filrouge.store import Address

_BYTES = "application/octet-stream"


def _owner(app_name: str, user_id: str, session_id: str | None, filename: str) -> Address:
    if filename.startswith("user:"):
        return Address(app_name, user_id, "")
    if not session_id:
        raise InvalidInput(f"The artifact {filename!r:.80} needs a session, or the prefix user:.")
    return Address(app_name, user_id, session_id)


def _described(file: StoredFile) -> ArtifactVersion:
    session = ("sessions", file.session_id) if file.session_id else ()
    path = ("apps", file.app_name, "users", file.user_id, *session, "artifacts", file.name)
    return ArtifactVersion(
        version=file.version,
        canonical_uri=f"filrouge://{quote('/'.join(path))}/versions/{file.version}",
        custom_metadata=file.metadata,
        create_time=file.created,
        mime_type=file.mime_type or "text/plain",
    )


class Artifacts(BaseArtifactService):
    """ADK's artifacts, kept as files. A text artifact is a file with no MIME type."""

    def __init__(self, files: Files) -> None:
        self._files = files

    async def find(
        self, app_name: str, user_id: str, session_id: str | None, name: str, version: int | None
    ) -> StoredFile | None:
        files = await self._files.listed(_owner(app_name, user_id, session_id, name), name)
        return next((file for file in reversed(files) if version in (None, file.version)), None)

    async def save_artifact(
        self,
        *,
        app_name: str,
        user_id: str,
        filename: str,
        artifact: types.Part | dict[str, Any],
        session_id: str | None = None,
        custom_metadata: dict[str, Any] | None = None,
    ) -> int:
        part, mime_type = types.Part.model_validate(artifact), None
        if part.inline_data:
            data, mime_type = part.inline_data.data or b"", part.inline_data.mime_type or _BYTES
        elif part.text is not None:
            data = part.text.encode()
        else:
            raise InvalidInput("An artifact is text or inline data.")
        owner = _owner(app_name, user_id, session_id, filename)
        file = await self._files.save(owner, filename, io.BytesIO(data), mime_type, custom_metadata)
        return file.version

    async def load_artifact(
        self,
        *,
        app_name: str,
        user_id: str,
        filename: str,
        session_id: str | None = None,
        version: int | None = None,
    ) -> types.Part | None:
        file = await self.find(app_name, user_id, session_id, filename, version)
        if file is None:
            return None
        data = b"".join([chunk async for chunk in self._files.read(file)])
        if file.mime_type is None:
            return types.Part(text=data.decode())
        return types.Part.from_bytes(data=data, mime_type=file.mime_type)

    async def list_artifact_keys(
        self, *, app_name: str, user_id: str, session_id: str | None = None
    ) -> list[str]:
        names: set[str] = set()
        for scope in {"", session_id or ""}:
            files = await self._files.listed(Address(app_name, user_id, scope))
            names.update(file.name for file in files)
        return sorted(names)

    async def delete_artifact(
        self, *, app_name: str, user_id: str, filename: str, session_id: str | None = None
    ) -> None:
        await self._files.delete(_owner(app_name, user_id, session_id, filename), filename)

    async def list_versions(
        self, *, app_name: str, user_id: str, filename: str, session_id: str | None = None
    ) -> list[int]:
        owner = _owner(app_name, user_id, session_id, filename)
        return [file.version for file in await self._files.listed(owner, filename)]

    async def list_artifact_versions(
        self, *, app_name: str, user_id: str, filename: str, session_id: str | None = None
    ) -> list[ArtifactVersion]:
        owner = _owner(app_name, user_id, session_id, filename)
        return [_described(file) for file in await self._files.listed(owner, filename)]

    async def get_artifact_version(
        self,
        *,
        app_name: str,
        user_id: str,
        filename: str,
        session_id: str | None = None,
        version: int | None = None,
    ) -> ArtifactVersion | None:
        file = await self.find(app_name, user_id, session_id, filename, version)
        return _described(file) if file else None
