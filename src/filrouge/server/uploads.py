"""Receiving a file: checking it, giving it to its application, and keeping it."""

import contextlib
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from filrouge.conversation import ConversationRunner
from filrouge.errors import InvalidInput, MissingExtra
from filrouge.kit.server import OfferedFile, State, StoredFile, Upload
from filrouge.kit.tables import Unreadable
from filrouge.kit.tables.messages import Message, told
from filrouge.server.files import digest_of
from filrouge.server.reading_options import Reading
from filrouge.server.refusals import Refusal, forbidden
from filrouge.server.resources import Conversation

MAX_NAME_BYTES = 200


def check_upload(conversation: Conversation, name: str, kind: str | None) -> None:
    served = conversation.served
    if served.uploads is None:
        raise forbidden(f"{served.name} takes no files.")
    if served.uploads.admins_only and not conversation.who.admin:
        raise forbidden(f"Only an admin may send files to {served.name}.")
    if kinds := served.uploads.kinds:
        choose = f"Give `kind` with a file of {served.name}: {', '.join(kinds)}."
        if kind is None:
            raise InvalidInput(choose)
        if kind not in kinds:
            raise Refusal(422, "invalid_request", choose)
    elif kind is not None:
        raise InvalidInput(f"The files of {served.name} have no `kind`.")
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


async def receive(
    conversation: Conversation, path: Path, mime_type: str, kind: str | None, reading: Reading
) -> tuple[StoredFile, dict[str, Any] | None]:
    """The stored file, and its application's answer. A file that is refused is not kept."""
    files, address = conversation.server.files, conversation.address
    metadata = {"kind": kind} if kind else {}
    kept: StoredFile | None = None
    added: StoredFile | None = None

    async def keep() -> StoredFile:
        nonlocal kept, added
        if kept is None:
            with path.open("rb") as content:
                for latest in (await files.listed(address, path.name))[-1:]:
                    if (latest.digest, latest.metadata) == (await digest_of(content), metadata):
                        kept = latest  # a retry adds no version
                if kept is None:
                    kept = added = await files.save(
                        address, path.name, content, mime_type, metadata
                    )
        return kept

    async def change_state(compute: Callable[[State], Awaitable[State]]) -> None:
        await conversation.write(lambda session: compute(dict(session.state)))

    async def hand_over(runner: ConversationRunner) -> tuple[StoredFile, dict[str, Any] | None]:
        uploads = conversation.server.uploads[conversation.served.name]
        length = (await conversation.load()).length
        try:
            upload = Upload(
                runner,
                path,
                kind,
                reading.options,
                keep,
                change_state,
                reading.choices,
                conversation.timeout,
            )
            answer = await uploads.receive(upload)
        except (InvalidInput, MissingExtra) as error:
            if added:
                await files.delete_version(added)
            error.args = (_without_folder(told(error, reading.lang), path),)
            raise
        except Exception:
            if added and not await _has_moved(conversation, length):  # so nothing names the file
                await files.delete_version(added)
            raise
        return await keep(), answer

    return await conversation.run(hand_over)


async def preview(
    conversation: Conversation, path: Path, kind: str | None, reading: Reading
) -> dict[str, Any]:
    """The application's account of a file, and its refusal if an upload would be refused."""
    uploads = conversation.server.uploads[conversation.served.name]
    refusal = None
    file = OfferedFile(
        path,
        kind,
        reading.options,
        reading.choices,
        *conversation.address[:2],
        conversation.timeout,
        conversation.server.store,
    )
    try:
        account = await uploads.preview(file)
    except InvalidInput as error:
        known = error if isinstance(error, Unreadable) else Unreadable(str(error))
        cause = _without_folder(known.message.cause(reading.lang), path)
        account, refusal = known.account, Message(cause, cause, known.message.flags)
    return {
        "account": account and account.as_json(reading.lang),
        "refusal": refusal and refusal.as_json(reading.lang),
    }


def _without_folder(text: str, path: Path) -> str:
    """Readers name a file by its path, which is no business of the client's."""
    return text.replace(f"{path.parent}{os.sep}", "").encode(errors="replace").decode()


async def _has_moved(conversation: Conversation, length: int) -> bool:
    log = await conversation.load()
    return log.length != length or bool(log.receipts)
