"""What a researcher returns."""

import re
import unicodedata
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

_MAX_LINE = 300
_INVISIBLE = {"Cc", "Cf", "Cs"}


def one_line(text: str, limit: int = _MAX_LINE) -> str:
    """Outside text, short and without control characters."""
    text = re.sub(r"[\t-\r]", " ", text[: 4 * limit])
    text = "".join(c for c in text if unicodedata.category(c) not in _INVISIBLE)
    text = re.sub("[ \u2028\u2029]+", " ", text).strip()  # no-break spaces stay
    return text if len(text) <= limit else text[: limit - 1] + "…"


Line = Annotated[str, AfterValidator(one_line)]


class Fact(BaseModel):
    """One statement, with where it comes from and the day that it is true of.

    A built-in `code` has its wording and its weight. Any other brings its `text` and `points`.
    """

    code: str = "other"
    values: dict[str, Line | int | float] = {}
    text: Annotated[str, AfterValidator(partial(one_line, limit=1_000))] = ""
    source: Line = ""
    date: Line = ""
    url: str = ""
    points: int = Field(default=0, ge=0, le=100)

    @property
    def is_transient(self) -> bool:
        """Whether trying again could close this gap."""
        return self.code in ("source_down", "failed")


class Findings(BaseModel):
    """What one researcher found, and what it could not check."""

    facts: list[Fact] = []
    gaps: list[Fact] = []
    """What could not be checked, and why. Findings with a gap are never clear."""
    name: Line = ""
    """The supplier's name, if this source gives it."""
    background: list[str] = []
    """Text that the model may read. It scores nothing."""


def fact(code: str, source: str, date: object, url: str = "", **values: str | float) -> Fact:
    return Fact(code=code, source=source, date=str(date or ""), url=url, values=values)
