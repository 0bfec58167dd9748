"""What a researcher returns."""

import re
import unicodedata
from collections.abc import Iterable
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
    need: Line = ""
    """The need of its check that it comes from or, for a gap, that it leaves unmet."""
    warns: bool = False
    """Whether the report leads with it, though it neither scores nor leaves a gap."""

    @property
    def is_transient(self) -> bool:
        """Whether trying again could close this gap."""
        return self.code in ("source_down", "failed")


class Reading(BaseModel):
    """A source that was read and understood, for one need."""

    need: Line
    source: Line
    date: Line = ""


class Findings(BaseModel):
    """What one researcher needed, what it read and found, and what it could not use."""

    needs: list[Line] = []
    """What the check cannot do without. One that has no reading is a gap."""
    optional: list[Line] = []
    """What it reads if it is there. The report says when it was not."""
    readings: list[Reading] = []
    facts: list[Fact] = []
    gaps: list[Fact] = []
    """What could not be checked, and why. Findings with a gap are never clear."""
    name: Line = ""
    """The supplier's name, if this source gives it."""
    background: list[str] = []
    """Text that the model may read. It scores nothing."""

    def read(self, need: str, source: str, date: object = "", facts: Iterable[Fact] = ()) -> None:
        """Record that a source met a need, and the facts that it gave."""
        self.readings.append(Reading(need=need, source=source, date=str(date or "")))
        self.found(need, *facts)

    def found(self, need: str, *facts: Fact) -> None:
        self.facts += [each.model_copy(update={"need": need}) for each in facts]

    def lacks(self, need: str, *gaps: Fact) -> None:
        """Record why a need is not met, or not wholly."""
        self.gaps += [gap.model_copy(update={"need": need}) for gap in gaps]

    def unaccounted(self) -> list[Fact]:
        """A gap for each need that was neither read nor explained."""
        told = {each.need for each in self.readings} | {gap.need for gap in self.gaps}
        silent = [need for need in self.needs if need not in told]
        gaps = [Fact(code="not_read", values={"need": need}, need=need) for need in silent]
        return gaps if gaps or self.facts or self.gaps else [Fact(code="nothing_found")]


def fact(code: str, source: str, date: object, url: str = "", **values: str | float) -> Fact:
    return Fact(code=code, source=source, date=str(date or ""), url=url, values=values)


def warning(code: str, source: str, date: object, **values: str | float) -> Fact:
    return Fact(code=code, source=source, date=str(date or ""), values=values, warns=True)
