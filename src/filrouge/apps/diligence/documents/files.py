"""What the readers have in common."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from filrouge.apps.diligence.facts import Line
from filrouge.kit.tables import Unreadable, fold

MAX_DOCUMENT_BYTES = 5_000_000


class File(BaseModel):
    """A file that a fact can cite."""

    name: Line
    date: str


def saved_on(path: Path) -> str:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).date().isoformat()


def refuse_large(path: Path, most: int = MAX_DOCUMENT_BYTES) -> None:
    if path.is_file() and path.stat().st_size > most:
        raise Unreadable(
            f"{path.name} is over the limit of {most // 10**6} MB.",
            f"{path.name} dépasse la limite de {most // 10**6} Mo.",
        )


def is_total(cell: str) -> bool:
    return fold(cell) in ("total", "totals", "totaux", "grandtotal", "totalgeneral")


def opening_bytes(path: Path) -> bytes:
    """Empty for a pipe, which can be read only once, and for a missing file."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(4096)
