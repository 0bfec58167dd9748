"""A sanctions list as data, whatever file it came from."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from filrouge.apps.diligence.documents.files import File
from filrouge.apps.diligence.facts import Fact
from filrouge.kit.tables import fold
from filrouge.kit.tables.dates import date_readings

Kind = Literal["entity", "person", "unknown"]

OLD_AFTER_DAYS = 30
_KINDS: dict[Kind, str] = {
    "person": "individual person p personnephysique physique naturalperson",
    "entity": "entity enterprise e personnemorale morale company organization organisation",
}
_CRAFT = {"vessel", "aircraft", "airplane", "ship", "navire", "aeronef"}
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?[- ][^\W\d]{3,9}\.?[- ]\d{4}")


class Listed(BaseModel):
    """One entry of a sanctions list, under all its names."""

    id: str
    names: list[str]
    """The main name, then the aliases."""
    kind: Kind = "unknown"
    programme: str = ""


class SanctionsList(File):
    """The entries of one sanctions file. Its `date` is its own, and empty if it states none."""

    entries: list[Listed]
    layout: str = ""
    """Such as `fr`, `ofac` or `ofac_aliases`. Empty for a table of anyone's making."""
    unread: list[Fact] = Field(default_factory=list)
    """What it may list and was not understood. Each is a gap in any check that uses it."""


def kind_of(text: str) -> Kind:
    word = fold(text)
    return next((kind for kind, words in _KINDS.items() if word in words.split()), "unknown")


def is_craft(kind: str) -> bool:
    """Ships and aircraft bear names such as ALPHA, and are nobody's supplier."""
    return fold(kind) in _CRAFT


def distinct(names: Iterable[str]) -> list[str]:
    tidy = (" ".join(name.split()) for name in names)
    return list(dict.fromkeys(name for name in tidy if any(map(str.isalnum, name))))


def day_in(text: str, order: Literal["dmy", "mdy"] | None = None) -> str:
    """The first date of a text, in ISO form. Empty if it reads two ways, or is still to come."""
    if not (found := _DAY.search(text[:300])):
        return ""
    written = found[0] if found[0][:4].isdigit() else found[0].replace("-", " ")
    days = {day for way, day in date_readings(written).items() if order in (None, way)}
    days = {day for day in days if (day - date.today()).days <= 1}
    return days.pop().isoformat() if len(days) == 1 else ""


def age_of(issued: str, today: date) -> int | None:
    """In days, if the list has a date."""
    return (today - date.fromisoformat(issued)).days if issued else None


def join_aliases(lists: Sequence[SanctionsList]) -> None:
    """Give the parties of OFAC's alias file the details that its main file has."""
    described = {e.id: e for each in lists if each.layout == "ofac" for e in each.entries}
    for entry in (e for each in lists if each.layout == "ofac_aliases" for e in each.entries):
        if (main := described.get(entry.id)) and not entry.programme:
            entry.names = distinct([main.names[0], *entry.names])
            entry.kind, entry.programme = main.kind, main.programme
