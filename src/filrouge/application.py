"""The declaration of an application, and the search for those that are installed."""

import contextlib
import functools
import logging
import os
import pkgutil
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filrouge.errors import ConfigurationError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    import click

ENTRY_POINTS = "filrouge.applications"
# A call's result or a credential comes from the operator's own systems, unless the agent says so.
CLIENT_ANSWERS = ("confirmation", "input")

log = logging.getLogger("filrouge")


@dataclass(frozen=True, kw_only=True)
class Application:
    """All that the `filrouge` command and the server know of an application.

    A package names it in the entry-point group `filrouge.applications`. `filrouge --help` imports
    it, so the parts that are slow to import are given as "package.module:name", and loaded when
    they are needed. The object itself does as well.
    """

    name: str
    """Its entry point, its command, and its app name in the store and in URLs."""
    summary: str
    """Its line in `filrouge --help`."""
    build: Any
    """`build(model, *, lang, **serve_options)` gives its ADK `App`. `model` may be None."""
    needs_model: bool = True
    """Whether a server with no model refuses messages. Client tools work either way."""
    client_tools: str | Sequence[str] = ()
    """The tools that a client may call, with any arguments."""
    client_keys: Mapping[str, Sequence[object] | None] = field(default_factory=dict)
    """The session keys that a client may write besides `lang`, and their values (None: any)."""
    client_answers: Sequence[str] = CLIENT_ANSWERS
    """The kinds of `Pending` that a client may answer."""
    schema: Any = None
    """The `filrouge.sql.Schema` of its tables."""
    command: Any = None
    """The click command behind `filrouge NAME`."""
    serve_options: Sequence["click.Option"] = ()
    """More options for `filrouge serve`. `build` gets their values, as JSON data."""
    routes: Any = None
    """A FastAPI `APIRouter`, served under /apps/NAME."""
    uploads: Any = None
    """A subclass of `filrouge.kit.server.Uploads`. With none, it takes no files."""
    web: Path | None = None
    """The folder of its view, which has an index.js. Anyone may download these files."""
    on_delete: Any = None
    """`async on_delete(store, *, app_name, user_id, session_id)` follows a deleted conversation."""
    on_erase: Any = None
    """`on_erase(*, app_name, user_id)` removes a user's files from this machine, and counts them.

    It is called for each app name that the user is erased from, as its agent may run under any.
    """
    order: int = 100
    """Its place in menus: the lowest comes first."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise ConfigurationError(
                f"An application's name is lower-case letters, digits and _, not {self.name!r}."
            )
        if type(self.order) is not int or not isinstance(self.summary, str):
            raise ConfigurationError("An application's `order` is an int, and its `summary` text.")


def load(part: Any, kind: type = object) -> Any:
    """One part of a declaration, imported if it is given by name."""
    found = pkgutil.resolve_name(part) if isinstance(part, str) else part
    if not isinstance(found, kind):
        raise ConfigurationError(f"{part!r:.80} is not of the type {kind.__name__}.")
    return found


def fault(name: str, consequence: str, error: BaseException) -> str:
    cause = str(error).rstrip(".")
    return f"The application {name} {consequence}: {type(error).__name__}: {cause}."


@contextlib.contextmanager
def isolated(name: str, consequence: str, failed: set[str] | None = None) -> Iterator[None]:
    """Report one application's failure, add its name to `failed`, and let the others carry on."""
    try:
        yield
    except (Exception, SystemExit) as error:
        debug = bool(os.environ.get("FILROUGE_DEBUG"))
        log.warning("%s", fault(name, consequence, error), exc_info=debug)
        if failed is not None:
            failed.add(name)


def report_unserved(name: str, error: Exception, *, required: bool) -> None:
    """Report that a server starts without an application, or stop it if it is `required`."""
    if required:
        raise ConfigurationError(fault(name, "cannot be served", error)) from error
    with isolated(name, "is not served"):
        raise error


def left_out() -> set[str]:
    """The names of the installed applications that cannot be loaded."""
    return {name for name in _entry_points() if find(name) is None}


def installed() -> list[Application]:
    """The installed applications that can be loaded, in menu order."""
    found = filter(None, map(find, _entry_points()))
    return sorted(found, key=lambda each: (each.order, each.name))


@functools.cache
def find(name: str) -> Application | None:
    """The installed application of this name. No other is imported."""
    found = None
    for entry in _entry_points().get(name, ()):
        with isolated(f"{name} of the package {_package(entry)}", "is left out"):
            if found:
                raise ConfigurationError("another package has an application of that name")
            declared = entry.load()
            if not isinstance(declared, Application) or declared.name != name:
                raise ConfigurationError(f"{entry.value} is not an Application named {name}")
            found = declared
    return found


@functools.cache
def _entry_points() -> dict[str, list["EntryPoint"]]:
    """By name. Where packages share one, filrouge's own comes first, so that none replaces it."""
    from importlib.metadata import distributions

    by_name: dict[str, list[EntryPoint]] = {}
    entries: list[EntryPoint] = []
    for package in distributions():
        try:
            found = package.entry_points.select(group=ENTRY_POINTS)
        except (TypeError, ValueError):
            log.warning("The entry points of the package %s cannot be read.", package.name)
            continue
        # A package can be on the path twice, and the first is the one that Python imports.
        if found and package.name not in map(_package, entries):
            entries += found
    if not entries:  # an editable install keeps the entry points that it was made with
        log.warning("No application is installed. In a clone, run `pip install -e .` again.")
    for entry in sorted(entries, key=lambda e: (_package(e) != "filrouge", _package(e))):
        by_name.setdefault(entry.name, []).append(entry)
    return by_name


def _package(entry: "EntryPoint") -> str:
    return (entry.dist and entry.dist.name) or "?"
