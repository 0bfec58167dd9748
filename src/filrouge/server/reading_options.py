"""The query parameters that say how an uploaded file is to be read."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Depends, Query
from pydantic import TypeAdapter, ValidationError

from filrouge.errors import InvalidInput
from filrouge.kit.tables import TableOptions

_PAIRS = TypeAdapter(dict[str, str])
_MOST_CHARACTERS = 8_000


@dataclass(frozen=True)
class Reading:
    """One request's options. Nothing keeps them for the next file."""

    options: TableOptions
    choices: dict[str, str]
    lang: str


async def _reading(
    encoding: Annotated[str | None, Query(pattern=r"^[A-Za-z0-9_-]{1,30}$")] = None,
    delimiter: Annotated[str | None, Query(pattern=r"^[\t -!#-~]$")] = None,
    sheet: Annotated[str | None, Query(max_length=100)] = None,
    header_row: Annotated[int | None, Query(alias="headerRow", ge=0, le=10**6)] = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, Query(alias="dateOrder")] = None,
    skip_rows: Annotated[
        str | None, Query(alias="skipRows", pattern=r"^[0-9]{1,9}(,[0-9]{1,9})*$", max_length=2000)
    ] = None,
    columns: Annotated[
        str | None, Query(max_length=_MOST_CHARACTERS, description="JSON: field to header.")
    ] = None,
    choices: Annotated[
        str | None, Query(max_length=_MOST_CHARACTERS, description="JSON: choice to value.")
    ] = None,
    lang: Literal["en", "fr"] = "en",
) -> Reading:
    lines = tuple(map(int, skip_rows.split(","))) if skip_rows else ()
    fields = _pairs("columns", columns)
    options = TableOptions(
        encoding, delimiter, sheet, header_row, decimal, date_order, fields, lines
    )
    return Reading(options, _pairs("choices", choices), lang)


def _pairs(name: str, text: str | None) -> dict[str, str]:
    try:
        return _PAIRS.validate_json(text or "{}")
    except ValidationError:
        raise InvalidInput(f"`{name}` is a JSON object whose values are texts.") from None


TheReading = Annotated[Reading, Depends(_reading)]
