"""Uploads, and ADK's routes for artifacts."""

import mimetypes
import re
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response

from filrouge.errors import InvalidInput
from filrouge.kit.server import StoredFile
from filrouge.server import shapes, uploads
from filrouge.server.large_answers import inline_data
from filrouge.server.reading_options import TheReading
from filrouge.server.refusals import Refusal, forbidden, not_found
from filrouge.server.resources import Conversation
from filrouge.server.routes.common import SESSION, TheConversation
from filrouge.server.wire import Json, encode, model_json
from filrouge.store import weight_of

router = APIRouter(tags=["files"])

ARTIFACT = SESSION + "/artifacts/{name:path}"
Version = Annotated[str, Path(pattern="^(latest|[0-9]{1,9})$")]

MAX_NOTES_BYTES = 10_000

_BYTES = "application/octet-stream"
_RAW_BODY = {
    "requestBody": {"content": {_BYTES: {"schema": {"type": "string", "format": "binary"}}}}
}


@router.post(SESSION + "/uploads", openapi_extra=_RAW_BODY)
async def upload(
    request: Request,
    conversation: TheConversation,
    name: Annotated[str, Query(min_length=1, max_length=uploads.MAX_NAME_BYTES)],
    reading: TheReading,
    kind: Annotated[str | None, Query(max_length=100)] = None,
) -> shapes.Uploaded:
    """The body is the file itself. The options after `kind` settle an ambiguous table."""
    uploads.check_upload(conversation, name, kind)
    mime_type = _mime_type(request.headers.get("content-type", ""), name)
    await conversation.load()
    await conversation.check_room()
    server, place = conversation.server, ("uploads", conversation.address.user_id)
    with server.queue.place(place, server.config.limits.uploads_at_once, "of your uploads"):
        async with uploads.spooled(name, request.stream()) as path:
            return _uploaded(*await uploads.receive(conversation, path, mime_type, kind, reading))


@router.post(SESSION + "/uploads/preview", openapi_extra=_RAW_BODY)
async def preview_upload(
    request: Request,
    conversation: TheConversation,
    name: Annotated[str, Query(min_length=1, max_length=uploads.MAX_NAME_BYTES)],
    reading: TheReading,
    kind: Annotated[str | None, Query(max_length=100)] = None,
) -> dict[str, Any]:
    """How the same upload would be read: its `account`, and its `refusal`. Nothing is stored."""
    uploads.check_upload(conversation, name, kind)
    server, place = conversation.server, ("uploads", conversation.address.user_id)
    with server.queue.place(place, server.config.limits.uploads_at_once, "of your uploads"):
        async with uploads.spooled(name, request.stream()) as path:
            return await uploads.preview(conversation, path, kind, reading)


def _mime_type(declared: str, name: str) -> str:
    if declared.lower().startswith("multipart/"):
        raise InvalidInput("Send the file itself as the body, not a form.")
    if declared in ("", _BYTES, "application/x-www-form-urlencoded"):  # the last is curl's default
        guessed, compression = mimetypes.guess_type(f"./{name}")
        return guessed if guessed and not compression else _BYTES
    return declared[:200]


def _uploaded(file: StoredFile, profile: dict[str, Any] | None = None) -> shapes.Uploaded:
    kind = file.metadata.get("kind")
    return shapes.Uploaded(
        name=file.name,
        version=file.version,
        size=file.size,
        kind=kind if isinstance(kind, str) else None,
        profile=profile,
    )


@router.get(SESSION + "/uploads")
async def list_uploads(conversation: TheConversation) -> list[shapes.Uploaded]:
    """The latest version of each of the conversation's files."""
    await conversation.load()
    latest = {
        file.name: file for file in await conversation.server.files.listed(conversation.address)
    }
    return [_uploaded(file) for file in latest.values()]


def _check_writable(conversation: Conversation) -> None:
    if conversation.served.bundled:
        raise forbidden(f"The files of {conversation.served.name} change only by upload.")


def _number(version: str) -> int | None:
    return None if version == "latest" else int(version)


@router.get(SESSION + "/artifacts")
async def list_artifact_names(conversation: TheConversation) -> list[str]:
    return await conversation.server.artifacts.list_artifact_keys(**conversation.names)


@router.post(SESSION + "/artifacts", response_model=dict[str, Any])
async def save_artifact(conversation: TheConversation, body: shapes.NewArtifact) -> Json:
    _check_writable(conversation)
    uploads.check_file_name(body.filename.removeprefix("user:"))
    artifact = body.artifact.for_adk()
    notes = [body.custom_metadata, artifact.inline_data and artifact.inline_data.mime_type]
    if weight_of(encode(notes)) > MAX_NOTES_BYTES:  # every listing loads them
        detail = f"An artifact's type and customMetadata weigh at most {MAX_NOTES_BYTES:,} bytes."
        raise Refusal(413, "too_large", detail)
    await conversation.load()
    version = await conversation.server.artifacts.save_artifact(
        **conversation.names,
        filename=body.filename,
        artifact=artifact,
        custom_metadata=body.custom_metadata,
    )
    return await get_artifact_metadata(conversation, body.filename, str(version))


@router.get(ARTIFACT + "/versions/{version}/metadata", response_model=dict[str, Any])
async def get_artifact_metadata(conversation: TheConversation, name: str, version: Version) -> Json:
    found = await conversation.server.artifacts.get_artifact_version(
        **conversation.names, filename=name, version=_number(version)
    )
    if found is None:
        raise not_found("Artifact version not found")
    return Json(model_json(found))


@router.get(ARTIFACT + "/versions/metadata", response_model=list[dict[str, Any]])
async def list_artifact_metadata(conversation: TheConversation, name: str) -> Json:
    artifacts = conversation.server.artifacts
    found = await artifacts.list_artifact_versions(**conversation.names, filename=name)
    return Json([model_json(version) for version in found])


@router.get(ARTIFACT + "/versions/{version}", response_model=dict[str, Any])
async def load_artifact_version(
    conversation: TheConversation, name: str, version: Version
) -> Response:
    return await load_artifact(conversation, name, _number(version))


@router.get(ARTIFACT + "/versions")
async def list_artifact_versions(conversation: TheConversation, name: str) -> list[int]:
    return await conversation.server.artifacts.list_versions(**conversation.names, filename=name)


# Last, because a name may contain slashes.
@router.get(ARTIFACT, response_model=dict[str, Any])
async def load_artifact(
    conversation: TheConversation, name: str, version: int | None = None
) -> Response:
    artifacts = conversation.server.artifacts
    file = await artifacts.find(*conversation.address, name, version)
    if file and file.mime_type:
        return inline_data(file.mime_type, conversation.server.files.read(file))
    part = await artifacts.load_artifact(**conversation.names, filename=name, version=version)
    if part is None:
        raise not_found("Artifact not found")
    return Json(model_json(part))


@router.delete(ARTIFACT)
async def delete_artifact(conversation: TheConversation, name: str) -> None:
    if re.search(r"/versions(/[^/]+(/metadata)?)?$", name):
        raise HTTPException(405, "An artifact is deleted with all its versions, by its name alone.")
    _check_writable(conversation)
    await conversation.server.artifacts.delete_artifact(**conversation.names, filename=name)
