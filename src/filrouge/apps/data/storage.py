"""The analyst's tables: which files a user has opened, and their plots.

Paths are here and not in state, so that nothing a client or a model writes can name one.
"""

import base64
import hashlib
import json
import re
import time
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filrouge.apps.data.copies import user_folder
from filrouge.apps.data.reading import ReadOptions
from filrouge.apps.data.reading.confined import Allowance
from filrouge.kit.tables import TableOptions
from filrouge.sql import Schema, UserRows

PLOTS_KEPT = 200  # for each user

_OWNED = "app_name TEXT NOT NULL, user_id TEXT NOT NULL, id TEXT NOT NULL, session_id TEXT NOT NULL"
_KEY = "PRIMARY KEY (app_name, user_id, id)"
_MINE = "app_name = ? AND user_id = ?"
DATA = Schema(
    "data",
    migrations=[
        [
            f"CREATE TABLE data_files ({_OWNED}, name TEXT NOT NULL, path TEXT NOT NULL, "
            f"options TEXT NOT NULL, {_KEY})",
            f"CREATE TABLE data_plots ({_OWNED}, created DOUBLE PRECISION NOT NULL, "
            f"png TEXT NOT NULL, {_KEY})",
        ]
    ],
    tables=["data_files", "data_plots"],
    user_rows=[UserRows("data_files"), UserRows("data_plots")],
)


@dataclass(frozen=True)
class OpenedFile:
    """A file that a user has opened: where it is, and how to read it."""

    id: str
    name: str
    path: Path
    options: ReadOptions
    allowance: Allowance | None = None  # an upload's


@dataclass(frozen=True)
class ConversationRows:
    """One user's rows, as one conversation sees them. `source` is a store or an ADK context."""

    source: Any
    app_name: str
    user_id: str
    session_id: str

    @classmethod
    def of(cls, context: Any) -> "ConversationRows":
        return cls(context, context.session.app_name, context.session.user_id, context.session.id)

    @property
    def user(self) -> tuple[str, str]:
        return self.app_name, self.user_id

    def folder(self, file: OpenedFile) -> Path:
        """Where the file's typed copy is."""
        return user_folder(*self.user) / file.id

    def to_open(
        self, name: str, path: Path, options: ReadOptions, allowance: Allowance | None
    ) -> OpenedFile:
        """The same file, opened in the same way, has the same id and so finds its copy again."""
        identity = json.dumps([self.session_id, name, str(path), asdict(options)])
        file_id = hashlib.sha256(identity.encode()).hexdigest()[:32]
        return OpenedFile(file_id, name, path, options, allowance)

    async def add_file(self, file: OpenedFile) -> None:
        # Servers keep uploads in the user's folder, which each may have in its own place.
        home = user_folder(self.app_name, self.user_id)
        path = file.path.relative_to(home) if file.path.is_relative_to(home) else file.path
        # As JSON, a path that is not UTF-8 survives.
        allowance = {"allowance": asdict(file.allowance)} if file.allowance else {}
        values = (file.name, json.dumps(str(path)), json.dumps(asdict(file.options) | allowance))
        async with DATA.transaction(self.source) as tx:
            await tx.execute(
                "INSERT INTO data_files VALUES (?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (app_name, user_id, id) DO UPDATE SET options = excluded.options",
                *(self.app_name, self.user_id, file.id, self.session_id, *values),
            )

    async def file(self, file_id: str) -> OpenedFile | None:
        return next(iter(await self._files("id = ?", file_id)), None)

    async def files_named(self, name: str) -> list[OpenedFile]:
        """Every version and sheet of a file that the conversation has opened."""
        return await self._files("session_id = ? AND name = ?", self.session_id, name)

    async def _files(self, where: str, *values: str) -> list[OpenedFile]:
        query = f"SELECT id, name, path, options FROM data_files WHERE {_MINE} AND {where}"
        files = []
        for row in await DATA.fetch(self.source, query, *self.user, *values):
            saved = json.loads(row["options"])
            allowance = Allowance(**saved.pop("allowance")) if "allowance" in saved else None
            options = ReadOptions(**saved | {"table": TableOptions(**saved["table"])})
            path = user_folder(*self.user) / json.loads(row["path"])
            files.append(OpenedFile(row["id"], row["name"], path, options, allowance))
        return files

    async def drop_file(self, file: OpenedFile) -> None:
        async with DATA.transaction(self.source) as tx:
            await tx.execute(
                f"DELETE FROM data_files WHERE {_MINE} AND id = ?", *self.user, file.id
            )

    async def clear(self) -> list[Path]:
        """Delete the conversation's rows, and return its folders in the cache."""
        where = f"WHERE {_MINE} AND session_id = ?"
        owner = (self.app_name, self.user_id, self.session_id)
        async with DATA.transaction(self.source) as tx:
            rows = await tx.fetch(f"SELECT id, path FROM data_files {where}", *owner)
            await tx.execute(f"DELETE FROM data_files {where}", *owner)
            await tx.execute(f"DELETE FROM data_plots {where}", *owner)
        paths = [Path(json.loads(row["path"])) for row in rows]
        uploads = [p.parent for p in paths if re.fullmatch("[0-9a-f]{32}", str(p.parent))]
        home = user_folder(self.app_name, self.user_id)
        return [home / name for name in (*uploads, *(row["id"] for row in rows))]

    async def add_plot(self, png: bytes) -> str:
        plot_id, owner = uuid.uuid4().hex, (self.app_name, self.user_id)
        async with DATA.transaction(self.source) as tx:
            await tx.execute(
                "INSERT INTO data_plots VALUES (?, ?, ?, ?, ?, ?)",
                *(*owner, plot_id, self.session_id, time.time(), base64.b64encode(png).decode()),
            )
            await tx.execute(
                f"DELETE FROM data_plots WHERE {_MINE} AND id NOT IN (SELECT id FROM data_plots "
                f"WHERE {_MINE} ORDER BY created DESC LIMIT {PLOTS_KEPT})",
                *owner * 2,
            )
        return plot_id


async def load_plot(store: Any, *, app_name: str, user_id: str, plot_id: str) -> bytes | None:
    """The PNG that the `plot` tool made, or None if this user has no such plot."""
    if not plot_id.isalnum():
        return None
    query = f"SELECT png FROM data_plots WHERE {_MINE} AND id = ?"
    rows = await DATA.fetch(store, query, app_name, user_id, plot_id)
    return base64.b64decode(rows[0]["png"]) if rows else None
