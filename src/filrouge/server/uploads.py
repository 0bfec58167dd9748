"""What each application does with an uploaded file."""

import asyncio
import contextlib
import os
import re
import tempfile
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filrouge.apps.data import ReadOptions
from filrouge.apps.data.copies import user_folder
from filrouge.conversation import ConversationRunner
from filrouge.errors import InvalidInput, MissingExtra
from filrouge.kit.tables import TableOptions
from filrouge.server.files import File, digest_of
from filrouge.server.refusals import forbidden
from filrouge.server.resources import Conversation
from filrouge.store.session import StoredSession

DocumentKind = Literal["balance_sheet", "checklist", "notes", "sanctions"]

MAX_NAME_BYTES = 200
MAX_DOCUMENTS = 20  # of one dossier


@dataclass(frozen=True)
class Upload:
    """`path` bears the client's name for the file, in a private folder."""

    path: Path
    mime_type: str
    kind: DocumentKind | None
    options: TableOptions


def check_upload(conversation: Conversation, name: str, kind: DocumentKind | None) -> None:
    served = conversation.served
    if served.bundled and served.name not in ("data", "diligence"):
        raise forbidden(f"{served.name} takes no files.")
    if (kind is None) == (served.name == "diligence"):
        raise InvalidInput("Give `kind` with a diligence document, and with no other file.")
    check_file_name(name)


def check_file_name(name: str) -> None:
    odd = any(c in "/\\" or c < " " or c == "\x7f" for c in name) or not name.strip(". ")
    if odd or name.startswith("user:") or len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        raise InvalidInput(f"A file's name has no folder, and at most {MAX_NAME_BYTES} bytes.")


@contextlib.asynccontextmanager
async def spooled(name: str, body: AsyncIterator[bytes]) -> AsyncIterator[Path]:
    with tempfile.TemporaryDirectory(prefix="filrouge-") as folder:
        path = Path(folder, name)
        with path.open("wb") as output:
            async for chunk in body:
                output.write(chunk)
        yield path


async def receive(conversation: Conversation, upload: Upload) -> tuple[File, dict[str, Any] | None]:
    """The stored file, and a dataset's profile. A file that cannot be read is not kept."""
    if conversation.served.name == "data":
        return await conversation.run(lambda runner: _open_dataset(conversation, runner, upload))
    if conversation.served.name == "diligence":
        return await conversation.run(lambda _: _attach_document(conversation, upload)), None
    file, _ = await conversation.run(lambda _: _keep(conversation, upload))
    return file, None


async def _keep(conversation: Conversation, upload: Upload) -> tuple[File, bool]:
    """The file, and whether it is new: a retry adds no version."""
    files, owner, name = conversation.server.files, conversation.address, upload.path.name
    metadata = {"kind": upload.kind} if upload.kind else {}
    with upload.path.open("rb") as content:
        for latest in (await files.listed(owner, name))[-1:]:
            if (latest.digest, latest.metadata) == (await digest_of(content), metadata):
                return latest, False
        return await files.save(owner, name, content, upload.mime_type, metadata), True


async def _open_dataset(
    conversation: Conversation, runner: ConversationRunner, upload: Upload
) -> tuple[File, dict[str, Any]]:
    server = conversation.server
    file, new = await _keep(conversation, upload)
    try:
        with _without_folders():
            options = ReadOptions(table=upload.options)
            return file, await server.datasets.open(runner, file, upload.path, options)
    except (InvalidInput, MissingExtra):
        if new:
            await server.files.delete_version(file)
            versions = await server.files.listed(conversation.address, file.name)
            if all(other.digest != file.digest for other in versions):
                await server.datasets.drop(file)
        raise


async def _attach_document(conversation: Conversation, upload: Upload) -> File:
    kept = []

    async def attach(session: StoredSession) -> dict[str, Any]:
        files = await conversation.server.files.listed(conversation.address)
        others = {file.name: file for file in files if file.name != upload.path.name}
        if len(others) >= MAX_DOCUMENTS:
            raise InvalidInput(f"A dossier holds at most {MAX_DOCUMENTS} files.")
        with _without_folders():
            if upload.kind == "sanctions":
                delta = await _with_list(conversation, upload.path, list(others.values()))
            else:
                delta = await _with_document(session.state, upload)
        kept.append((await _keep(conversation, upload))[0])
        return delta

    await conversation.write(attach)
    return kept[0]


async def _with_list(conversation: Conversation, path: Path, files: list[File]) -> dict[str, Any]:
    """Lists are read together, because an alias file completes another."""
    from filrouge.apps.diligence.dossiers import attach
    from filrouge.apps.diligence.keys import SANCTIONS

    earlier = {path.with_name(f.name): f for f in files if f.metadata["kind"] == "sanctions"}
    for place, file in earlier.items():
        await conversation.server.files.copy_to(file, place)
    store, user_id = conversation.server.store, conversation.address.user_id
    delta = await attach(store, user_id=user_id, sanctions=[*earlier, path])
    return {SANCTIONS.name: delta[SANCTIONS.name]}


async def _with_document(state: dict[str, Any], upload: Upload) -> dict[str, Any]:
    from filrouge.apps.diligence.documents import Documents, read_documents
    from filrouge.apps.diligence.keys import DOCUMENTS

    assert upload.kind
    given: dict[str, Any] = {upload.kind: [upload.path] if upload.kind == "notes" else upload.path}
    read = await asyncio.to_thread(read_documents, **given, options=upload.options)
    documents = Documents.model_validate(state.get(DOCUMENTS.name, {}))
    if upload.kind == "notes":
        read.notes[:0] = [notes for notes in documents.notes if notes.name != read.notes[0].name]
    setattr(documents, upload.kind, getattr(read, upload.kind))
    return {DOCUMENTS.name: documents.model_dump(mode="json")}


@contextlib.contextmanager
def _without_folders() -> Iterator[None]:
    """Readers name a file by its path, which is no business of the client's."""
    try:
        yield
    except InvalidInput as error:
        roots = (tempfile.gettempdir(), str(user_folder("", "").parent))
        folders = "|".join(re.escape(root + os.sep) for root in roots)
        raise InvalidInput(re.sub(rf"(?:{folders})(?:[\w.-]+[/\\])*", "", str(error))) from None
