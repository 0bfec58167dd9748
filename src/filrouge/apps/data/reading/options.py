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
    row_names: bool = False  # the header has no name for the first column

    @classmethod
    def chosen(cls, table: TableOptions, choices: Mapping[str, str]) -> "ReadOptions":
        """From the answers to an account's `choices`."""
        types = {name[5:]: value for name, value in choices.items() if name.startswith("type:")}
        missing = tuple(choices["missing"].split(";")) if choices.get("missing") else None
        keep_rows, row_names = (choices.get(name) == "yes" for name in ("keep_rows", "row_names"))
        return cls(table, None, types, missing, keep_rows, row_names)

    @property
    def markers(self) -> tuple[str, ...]:
        """What a missing cell holds, in lower case."""
        if self.missing is None:
            return MISSING
        return tuple(dict.fromkeys(["", *(marker.strip().lower() for marker in self.missing)]))
