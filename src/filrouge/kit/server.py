"""What the server offers to an application's routes and uploads."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol

import fastapi

from filrouge.conversation import ConversationRunner
from filrouge.kit.tables import Account, TableOptions
from filrouge.store import Store

__all__ = ["OfferedFile", "StoredFile", "StoredFiles", "TheAdmin", "TheUser", "Upload", "Uploads"]

State = dict[str, Any]


class _User(Protocol):
    """One user's data in the application."""

    @property
    def store(self) -> Store: ...
    @property
    def app_name(self) -> str: ...
    @property
    def user_id(self) -> str: ...
    @property
    def files(self) -> "StoredFiles": ...
    @property
    def seconds(self) -> float:
        """The time that the server gives a turn."""

    async def state(self, session_id: str) -> State:
        """The state of one of their conversations. If there is none, the client gets 404."""


async def _user(
    request: fastapi.Request, user_id: Annotated[str, fastapi.Path(min_length=1, max_length=512)]
) -> _User:
    user: _User = request.state.reach_user(user_id)
    return user


TheUser = Annotated[_User, fastapi.Depends(_user)]
"""A route's parameter: the user whom `{user_id}` names. Others get 403, except an admin."""


async def _admin(request: fastapi.Request) -> _User:
    if not request.state.is_admin:
        raise fastapi.HTTPException(403, "Only an admin may do this.")
    admin: _User = request.state.reach_user(request.state.caller_id)
    return admin


TheAdmin = Annotated[_User, fastapi.Depends(_admin)]
"""A route's parameter: the caller, who must be an admin. Others get 403."""


@dataclass(frozen=True)
class StoredFile:
    """One version of a conversation's file, in the database. `digest` is its SHA-256."""

    app_name: str
    user_id: str
    session_id: str
    name: str
    version: int
    id: str
    size: int
    digest: str
    mime_type: str | None
    created: float
    metadata: dict[str, Any]


class StoredFiles(Protocol):
    """The files that the servers of one database have received."""

    @property
    def store_id(self) -> str:
        """Tells this database from the others that a machine's cache may serve."""

    @property
    def quota_bytes(self) -> int:
        """The most that one user may store in one application."""

    async def of(self, app_name: str, user_id: str, session_id: str | None) -> list[StoredFile]:
        """Every version of a conversation's files, oldest first. With None, of all the user's."""

    async def copy_to(self, file: StoredFile, path: Path) -> None: ...


@dataclass(frozen=True)
class Upload:
    """A file that a client has just sent. `path` bears its name, in a temporary folder."""

    conversation: ConversationRunner
    path: Path
    kind: str | None
    options: TableOptions
    keep: Callable[[], Awaitable[StoredFile]]
    """Stores the file now. Otherwise that is done once `receive` has returned."""
    change_state: Callable[[Callable[[State], Awaitable[State]]], Awaitable[None]]
    """Between two turns, gives the state to a function, and commits the keys that it returns."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The user's answers to the `choices` of the file's account."""
    seconds: float = 120
    """The time that the server gives a turn, and that reading the file should keep to."""


@dataclass(frozen=True)
class OfferedFile:
    """A file sent for a preview, with what an `Upload` of it would have. It is then deleted."""

    path: Path
    kind: str | None
    options: TableOptions
    choices: Mapping[str, str]
    app_name: str = ""
    user_id: str = ""
    seconds: float = 120
    store: Store | None = None
    """For reading what the file would change."""


class Uploads:
    """An application's handling of files. This class only keeps them, as ADK artifacts.

    Each process of the server makes one instance.
    """

    kinds: ClassVar[tuple[str, ...]] = ()
    """If there are any, a client must say which of them a file is."""
    admins_only: ClassVar[bool] = False
    """If true, other users get 403."""

    def __init__(self, files: StoredFiles) -> None:
        self.files = files

    async def receive(self, upload: Upload) -> dict[str, Any] | None:
        """Read a file, and return what the client gets as `profile`. `InvalidInput` refuses it."""
        return None

    async def preview(self, file: OfferedFile) -> Account | None:
        """Read a file as `receive` would, and store nothing. With None, the page shows nothing."""
        return None

    async def before_turn(self, conversation: ConversationRunner) -> None:
        """Fetch what a turn needs on this machine: another one may have received the files."""

    async def sweep(self) -> None:
        """Called every few minutes, to remove this machine's copies of deleted files."""
