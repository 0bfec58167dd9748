"""Loading what a server offers: the installed applications, and the operator's agent folders."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from fastapi import APIRouter
from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.models import BaseLlm
from pydantic_core import to_jsonable_python

from filrouge.adk.internals import nodes_in
from filrouge.agent_folder import declared_recall, load_app
from filrouge.application import CLIENT_ANSWERS, Application, installed, load, report_unserved
from filrouge.check.walk import walk
from filrouge.conversation.settings import guarded_app
from filrouge.errors import ConfigurationError, InvalidInput
from filrouge.kit.server import Uploads
from filrouge.kit.texts import choose_language
from filrouge.models import choose_model
from filrouge.server.config import Config
from filrouge.server.served import ServedApp
from filrouge.state import Key
from filrouge.state.source import ANY

_ENTRY_FILES = ("agent.py", "root_agent.yaml")


def load_served(config: Config) -> dict[str, ServedApp]:
    """Runs the code of the agent folders."""
    declared = {each.name: each for each in installed()}
    served = [each for path in config.folders for each in from_folders(path)]
    known = [*sorted(declared), *(each.name for each in served)]
    if unknown := set(config.only) - set(known):
        raise InvalidInput(f"--only {min(unknown)}: the applications are {', '.join(known)}.")
    wanted = [name for name in known if name in (config.only or known)]
    if twice := next((name for name in wanted if wanted.count(name) > 1), None):
        raise InvalidInput(f"Two applications are named {twice}. Rename the folder.")
    served = [each for each in served if each.name in wanted]
    model = choose_model(config.model)
    for each in served:
        lend(model, each.app)
    for name in filter(declared.__contains__, wanted):
        try:
            served.append(from_declaration(declared[name], model, config))
        except InvalidInput:
            raise  # the operator's mistake, such as an unreadable file
        except Exception as error:
            report_unserved(name, error, required=bool(config.only))
    return {each.name: each for each in sorted(served, key=lambda each: each.name)}


def from_declaration(declared: Application, model: BaseLlm | None, config: Config) -> ServedApp:
    # As JSON data, which is how several workers get them.
    options = to_jsonable_python(config.application_options.get(declared.name, {}))
    app = load(declared.build)(model, lang=choose_language(config.lang), **options)
    if not isinstance(app, App) or app.name != declared.name:
        raise ConfigurationError(f"`build` must return an ADK App named {declared.name}")
    uploads = declared.uploads and load(declared.uploads, type)
    if uploads and not issubclass(uploads, Uploads):
        raise ConfigurationError("`uploads` must be a subclass of Uploads")
    if declared.web and not Path(declared.web, "index.js").is_file():
        raise ConfigurationError(f"{declared.web} has no index.js")
    keys = {"lang": ("en", "fr"), **declared.client_keys}
    return ServedApp(
        declared.name,
        guarded_app(app),
        client_tools=tuple(map(name_of, load(declared.client_tools))),
        client_keys=tuple(keys),
        key_choices=keys,
        client_answers=tuple(declared.client_answers),
        bundled=True,
        has_model=model is not None,
        takes_messages=model is not None or not declared.needs_model,
        order=declared.order,
        routes=declared.routes and load(declared.routes, APIRouter),
        uploads=uploads,
        web=declared.web,
        on_delete=load(declared.on_delete),
    )


def from_folders(path: str | os.PathLike[str]) -> list[ServedApp]:
    return [_from_folder(each) for each in _agent_folders(Path(path))]


def _agent_folders(path: Path) -> list[Path]:
    """An agent's folder, or a folder of those, as `adk api_server` takes."""

    def is_agent(folder: Path) -> bool:
        return any((folder / name).is_file() for name in _ENTRY_FILES)

    path = path.expanduser().resolve()
    if not path.is_dir() or is_agent(path):
        return [path]
    return sorted(p for p in path.iterdir() if is_agent(p) and p.name[0] != ".") or [path]


def _from_folder(path: Path) -> ServedApp:
    app = guarded_app(load_app(path))
    modules = list(_modules_in(path if path.is_dir() else path.parent))
    entries = [m for m in modules if Path(m.__file__ or "") in _entry_modules(path)]
    declared = {v.name for m in modules for v in vars(m).values() if isinstance(v, Key)}
    # A name that is wholly computed could be any, and would refuse every ADK client's state.
    written = (key for key in walk(app, ()).writers if key.strip(ANY))
    answers = _listed(entries, "CLIENT_ANSWERS")
    return ServedApp(
        path.name if path.is_dir() else app.name,  # ADK's clients know an agent by its folder
        app,
        client_tools=_listed(entries, "CLIENT_TOOLS") or (),
        client_keys=_listed(entries, "CLIENT_KEYS"),
        own_keys=frozenset({*declared, *written}),
        client_answers=CLIENT_ANSWERS if answers is None else answers,
        recall=declared_recall(path),
    )


def _entry_modules(path: Path) -> list[Path]:
    return [path / "agent.py", path / "__init__.py"] if path.is_dir() else [path]


def _modules_in(folder: Path) -> Iterator[ModuleType]:
    for module in list(sys.modules.values()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        inside = file and Path(file).is_relative_to(folder)
        if file and inside and "site-packages" not in Path(file).relative_to(folder).parts:
            yield module


def _listed(modules: list[ModuleType], name: str) -> tuple[str, ...] | None:
    for module in modules:
        if (items := vars(module).get(name)) is None:
            continue
        if not isinstance(items, list | tuple | set | frozenset):
            raise InvalidInput(f"{name} in {module.__file__} must be a list of names.")
        return tuple(name_of(item) for item in items)
    return None


def name_of(item: object) -> str:
    return str(getattr(item, "name", None) or getattr(item, "__name__", item))


def lend(model: BaseLlm | None, app: App) -> None:
    """Agents that name no model get the server's. A sub-agent inherits its parent's."""
    assert app.root_agent
    for node in nodes_in(app.root_agent) if model else ():
        if isinstance(node, LlmAgent) and not isinstance(node.parent_agent, LlmAgent):
            unset = not node.model or getattr(node.model, "model", None) == "default"
            node.model = model if model and unset else node.model
