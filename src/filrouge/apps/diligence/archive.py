"""What outlives a conversation: a user's dossiers, results, documents and portfolio.

These are rows and not `user:` keys, so that a turn does not load a thousand suppliers' results.
"""

import hashlib
import time
from dataclasses import dataclass
from typing import Any

from google.adk import Context

from filrouge import Store
from filrouge.apps.diligence.report import Report, Snapshot
from filrouge.sql import Schema, UserRows

# Older research is repeated, not resumed.
RESUME_SECONDS = 24 * 3600

_TABLES = ["diligence_dossiers", "diligence_batches", "diligence_lists"]
_TABLES += ["diligence_documents", "diligence_portfolio"]
SCHEMA = Schema(
    "diligence",
    migrations=[
        [
            """CREATE TABLE diligence_dossiers (
                app_name TEXT NOT NULL, user_id TEXT NOT NULL, session_id TEXT NOT NULL,
                asked TEXT NOT NULL, subject TEXT NOT NULL, opened_at DOUBLE PRECISION NOT NULL,
                finished_at DOUBLE PRECISION, snapshot TEXT,
                PRIMARY KEY (app_name, user_id, session_id))""",
            "CREATE INDEX diligence_by_asked ON diligence_dossiers (app_name, user_id, asked)",
            "CREATE INDEX diligence_by_subject ON diligence_dossiers (app_name, user_id, subject)",
            """CREATE TABLE diligence_batches (
                app_name TEXT NOT NULL, user_id TEXT NOT NULL, digest TEXT NOT NULL,
                started_at DOUBLE PRECISION NOT NULL, PRIMARY KEY (app_name, user_id, digest))""",
            """CREATE TABLE diligence_lists (
                app_name TEXT NOT NULL, user_id TEXT NOT NULL, digest TEXT NOT NULL,
                content TEXT NOT NULL, PRIMARY KEY (app_name, user_id, digest))""",
        ],
        [
            """CREATE TABLE diligence_documents (
                app_name TEXT NOT NULL, user_id TEXT NOT NULL, owner TEXT NOT NULL,
                name TEXT NOT NULL, kind TEXT NOT NULL, content TEXT NOT NULL,
                added_at DOUBLE PRECISION NOT NULL,
                PRIMARY KEY (app_name, user_id, owner, name))""",
            """CREATE TABLE diligence_portfolio (
                app_name TEXT NOT NULL, user_id TEXT NOT NULL, key TEXT NOT NULL,
                name TEXT NOT NULL, ask TEXT NOT NULL, session_id TEXT NOT NULL,
                problem TEXT NOT NULL, added_at DOUBLE PRECISION NOT NULL,
                PRIMARY KEY (app_name, user_id, key))""",
            """CREATE TABLE diligence_kept_lists (
                app_name TEXT NOT NULL, name TEXT NOT NULL, summary TEXT NOT NULL,
                content TEXT NOT NULL, PRIMARY KEY (app_name, name))""",
        ],
    ],
    tables=[*_TABLES, "diligence_kept_lists"],
    user_rows=[UserRows(table) for table in _TABLES],
)
MINE = "app_name = ? AND user_id = ?"


def digest_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def filed_under(key: str, demo: bool) -> str:
    """Fictional suppliers never meet real ones."""
    return f"{'demo' if demo else 'real'}:{key}"


@dataclass(frozen=True)
class Archive:
    """One user's rows. `write` and `rows` bind the first two arguments of `MINE`."""

    database: Store | Context
    app_name: str
    user_id: str

    @classmethod
    def of(cls, ctx: Context) -> "Archive":
        return cls(ctx, ctx.session.app_name, ctx.session.user_id)

    async def open(self, session_id: str, asked: str, subject: str, opened_at: float) -> None:
        await self.write(
            "INSERT INTO diligence_dossiers (app_name, user_id, session_id, asked, subject,"
            " opened_at) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (app_name, user_id, session_id)"
            " DO UPDATE SET asked = excluded.asked, subject = excluded.subject,"
            " opened_at = excluded.opened_at",
            *(session_id, asked, subject, opened_at),
        )

    async def finish(self, report: Report) -> None:
        snapshot = report.model_dump_json(include={*Snapshot.model_fields, "supplier"})
        async with SCHEMA.transaction(self.database) as tx:
            await tx.execute(
                "UPDATE diligence_dossiers SET finished_at = ?, snapshot = ?"
                f" WHERE {MINE} AND session_id = ?",
                *(time.time(), snapshot, self.app_name, self.user_id, report.session_id),
            )

    async def note_problem(self, session_id: str, problem: str) -> None:
        """Tell the portfolio why one of its conversations gave no report, or that it now will."""
        if session_id.startswith("portfolio-"):
            async with SCHEMA.transaction(self.database) as tx:
                await tx.execute(
                    f"UPDATE diligence_portfolio SET problem = ? WHERE {MINE} AND session_id = ?",
                    *(problem, self.app_name, self.user_id, session_id),
                )

    async def subject_of(self, asked: str) -> str:
        """The SIREN that this name was last found to have, if any."""
        subject = await self._first(
            f"SELECT subject FROM diligence_dossiers WHERE {MINE} AND asked = ?"
            " AND subject <> asked ORDER BY opened_at DESC LIMIT 1",
            asked,
        )
        return str(subject).partition(":")[2] if subject else ""

    async def previous(self, subject: str, asked: str = "") -> Snapshot | None:
        """The latest report on a company; or, if there is one, the latest that was so `asked`."""
        snapshot = await self._first(
            f"SELECT snapshot FROM diligence_dossiers WHERE {MINE} AND subject = ?"
            " AND snapshot IS NOT NULL ORDER BY asked = ? DESC, finished_at DESC LIMIT 1",
            *(subject, asked),
        )
        return Snapshot.model_validate_json(snapshot) if snapshot else None

    async def interrupted(self, asked: str) -> str | None:
        """The conversation of a recent dossier that has no report yet."""
        found: str | None = await self._first(
            f"SELECT session_id FROM diligence_dossiers WHERE {MINE} AND asked = ?"
            " AND opened_at > ? AND finished_at IS NULL ORDER BY opened_at DESC LIMIT 1",
            *(asked, time.time() - RESUME_SECONDS),
        )
        return found

    async def finished(self, key: str, since: float = 0) -> str | None:
        """The conversation of the latest report on a supplier, by request or by SIREN."""
        for column in ("subject", "asked"):
            if session_id := await self._first(
                f"SELECT session_id FROM diligence_dossiers WHERE {MINE} AND {column} = ?"
                " AND finished_at >= ? ORDER BY finished_at DESC LIMIT 1",
                *(key, since),
            ):
                return str(session_id)
        return None

    async def start_batch(self, digest: str) -> float:
        """When this batch was first started, if it was interrupted; else now."""
        now = time.time()
        await self.write(
            f"DELETE FROM diligence_batches WHERE {MINE} AND started_at < ?", now - RESUME_SECONDS
        )
        await self.write(
            "INSERT INTO diligence_batches VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", digest, now
        )
        query = f"SELECT started_at FROM diligence_batches WHERE {MINE} AND digest = ?"
        return float(await self._first(query, digest) or now)

    async def finish_batch(self, digest: str) -> None:
        await self.write(f"DELETE FROM diligence_batches WHERE {MINE} AND digest = ?", digest)

    async def keep_lists(self, digest: str, content: str) -> None:
        await self.write(
            "INSERT INTO diligence_lists VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            *(digest, content),
        )

    async def lists(self, digest: str) -> str | None:
        query = f"SELECT content FROM diligence_lists WHERE {MINE} AND digest = ?"
        found: str | None = await self._first(query, digest)
        return found

    async def write(self, statement: str, *arguments: str | float) -> None:
        async with SCHEMA.transaction(self.database) as tx:
            await tx.execute(statement, self.app_name, self.user_id, *arguments)

    async def rows(self, query: str, *arguments: str | float) -> list[Any]:
        return await SCHEMA.fetch(self.database, query, self.app_name, self.user_id, *arguments)

    async def _first(self, query: str, *arguments: str | float) -> Any:
        rows = await self.rows(query, *arguments)
        return next(iter(rows[0].values())) if rows else None
