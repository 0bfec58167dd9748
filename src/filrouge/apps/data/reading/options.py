"""The user's choices, each of which overrides one detection."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from filrouge.kit.tables import TableOptions
from filrouge.kit.tables.numbers import MISSING

TYPES = ("text", "number", "date", "boolean")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a dataset. What is left unset is detected."""

    table: TableOptions = field(default_factory=TableOptions)
    format: Literal["csv", "xlsx", "parquet", "jsonl"] | None = None
    types: Mapping[str, str] = field(default_factory=dict)  # column -> one of TYPES
    missing: tuple[str, ...] | None = None  # replaces the usual markers
    keep_rows: bool = False

    @property
    def markers(self) -> tuple[str, ...]:
        """What a missing cell holds, in lower case."""
        if self.missing is None:
            return MISSING
        return tuple(dict.fromkeys(["", *(marker.strip().lower() for marker in self.missing)]))
