"""The documents that a buyer uploads to a dossier."""

import asyncio
from typing import Any

from filrouge import InvalidInput
from filrouge.apps.diligence.documents import Documents, read_documents
from filrouge.apps.diligence.dossiers import attach
from filrouge.apps.diligence.keys import DOCUMENTS, SANCTIONS
from filrouge.kit.server import StoredFile, Upload, Uploads

MAX_DOCUMENTS = 20  # of one dossier


class DocumentUploads(Uploads):
    """A dossier's uploads: each is read into the state, for its next run."""

    kinds = ("balance_sheet", "checklist", "notes", "sanctions")

    async def receive(self, upload: Upload) -> None:
        conv = upload.conversation

        async def add(state: dict[str, Any]) -> dict[str, Any]:
            files = await self.files.of(conv.app_name, conv.user_id, conv.session_id)
            others = {file.name: file for file in files if file.name != upload.path.name}
            if len(others) >= MAX_DOCUMENTS:
                raise InvalidInput(f"A dossier holds at most {MAX_DOCUMENTS} files.")
            if upload.kind == "sanctions":
                delta = await self._with_list(upload, list(others.values()))
            else:
                delta = await _with_document(upload, state)
            await upload.keep()  # first, so that the state never names a file over the quota
            return delta

        await upload.change_state(add)

    async def _with_list(self, upload: Upload, files: list[StoredFile]) -> dict[str, Any]:
        """Lists are read together, because an alias file completes another."""
        conv, path = upload.conversation, upload.path
        earlier = {path.with_name(f.name): f for f in files if f.metadata["kind"] == "sanctions"}
        for place, file in earlier.items():
            await self.files.copy_to(file, place)
        delta = await attach(conv.session_service, user_id=conv.user_id, sanctions=[*earlier, path])
        return {SANCTIONS.name: delta[SANCTIONS.name]}


async def _with_document(upload: Upload, state: dict[str, Any]) -> dict[str, Any]:
    assert upload.kind
    given: dict[str, Any] = {upload.kind: [upload.path] if upload.kind == "notes" else upload.path}
    read = await asyncio.to_thread(read_documents, **given, options=upload.options)
    documents = Documents.model_validate(state.get(DOCUMENTS.name, {}))
    if upload.kind == "notes":
        read.notes[:0] = [notes for notes in documents.notes if notes.name != read.notes[0].name]
    setattr(documents, upload.kind, getattr(read, upload.kind))
    return {DOCUMENTS.name: documents.model_dump(mode="json")}
