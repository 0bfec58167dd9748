"""The applications on offer, and what a client may do with each."""

import glob
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.models import BaseLlm

from filrouge.agent_folder import load_app
from filrouge.check.source import ANY
from filrouge.check.walk import walk
from filrouge.conversation.settings import guarded_app
from filrouge.errors import InvalidInput, InvalidState
from filrouge.kit.texts import choose_language
from filrouge.models import choose_model
from filrouge.server.config import Config
from filrouge.server.refusals import forbidden
from filrouge.server.tokens import Identity
from filrouge.state import Key
from filrouge.state.adk_internals import nodes_in
from filrouge.store.values import encode_value

BUNDLED = ("data", "diligence", "shop", "tutor")

_ENTRY_FILES = ("agent.py", "root_agent.yaml")
_CHOICES: dict[str, tuple[object, ...]] = {"lang": ("en", "fr"), "demo": (False, True)}


@dataclass(frozen=True)
class ServedApp:
    """With no `client_keys`, a client may write any session key but the `own_keys`.

    In those, `*` is a part of the name that the agent computes.
    """

    name: str
    app: App
    client_tools: tuple[str, ...] = ()
    client_keys: tuple[str, ...] | None = None
    own_keys: frozenset[str] = frozenset()
    bundled: bool = False
    has_model: bool = True

    @property
    def takes_messages(self) -> bool:
        return self.has_model or self.name == "diligence"

    @property
    def description(self) -> str:
        return self.app.root_agent.description if self.app.root_agent else ""

    def check_writes(self, who: Identity, delta: Mapping[str, Any] | None) -> None:
        for key, value in (delta or {}).items():
            if not self._may_write(who, key):
                allowed = ", ".join(self.client_keys or ())
                hint = f" It may write: {allowed}." if allowed else ""
                if not (allowed or self.bundled or key.startswith(("app:", "user:"))):
                    hint = " The agent's CLIENT_KEYS can allow it."
                raise forbidden(f"A client may not write the key {key!r:.80} of {self.name}.{hint}")
            text = storable(key, value)
            choices = [encode_value(key, choice) for choice in _CHOICES.get(key, ())]
            if self.bundled and choices and text not in choices:
                raise InvalidInput(f"The key {key} is {' or '.join(choices)}.")

    def _may_write(self, who: Identity, key: str) -> bool:
        if key.startswith("temp:"):  # trusted code passes its arguments in these
            return key in (self.client_keys or ())
        if key.startswith(("app:", "user:")):
            return who.admin and not self.bundled
        if self.client_keys is None:
            return who.admin or not any(_fits(key, own) for own in self.own_keys)
        return key in self.client_keys or (who.admin and not self.bundled)


def _fits(key: str, name: str) -> bool:
    return fnmatchcase(key, ANY.join(map(glob.escape, name.split(ANY))))


def storable(name: str, value: object) -> str:
    """A client's value as JSON. If it cannot be stored, the fault is theirs and not the agent's."""
    try:
        return encode_value(name, value)
    except InvalidState as error:
        raise InvalidInput(str(error)) from None


def load_served(config: Config) -> dict[str, ServedApp]:
    """Runs the code of the agent folders."""
    own = [_own(folder) for path in config.folders for folder in _agent_folders(Path(path))]
    known = [*BUNDLED, *(each.name for each in own)]
    if unknown := set(config.only) - set(known):
        raise InvalidInput(f"--only {min(unknown)}: the applications are {', '.join(known)}.")
    own = [each for each in own if each.name in (config.only or known)]
    names = [each.name for each in own]
    if twice := next((name for name in names if names.count(name) > 1 or name in BUNDLED), None):
        raise InvalidInput(f"Two applications are named {twice}. Rename the folder.")
    bundled = [name for name in BUNDLED if name in (config.only or known)]
    model = choose_model(config.model)
    for each in own:
        _lend(model, each.app)
    served = [*own, *(bundled_app(name, model, config) for name in bundled)]
    return {each.name: each for each in sorted(served, key=lambda each: each.name)}


def bundled_app(name: str, model: BaseLlm | None, config: Config) -> ServedApp:
    module, lang = import_module(f"filrouge.apps.{name}.agent"), choose_language(config.lang)
    options: dict[str, Any] = {"language" if name == "shop" else "lang": lang}
    keys: tuple[str, ...] = ("lang",)
    if name == "diligence":
        options["sanctions"], keys = config.sanctions, ("lang", "demo")
    app, tools = module.build_app(model, **options), tuple(module.CLIENT_TOOLS)
    return ServedApp(name, app, tools, keys, bundled=True, has_model=model is not None)


def _agent_folders(path: Path) -> list[Path]:
    """An agent's folder, or a folder of those, as `adk api_server` takes."""

    def is_agent(folder: Path) -> bool:
        return any((folder / name).is_file() for name in _ENTRY_FILES)

    path = path.expanduser().resolve()
    if not path.is_dir() or is_agent(path):
        return [path]
    return sorted(p for p in path.iterdir() if is_agent(p) and p.name[0] != ".") or [path]


def _own(path: Path) -> ServedApp:
    app = guarded_app(load_app(path))
    modules = list(_modules_in(path if path.is_dir() else path.parent))
    entries = [m for m in modules if Path(m.__file__ or "") in _entry_modules(path)]
    declared = {v.name for m in modules for v in vars(m).values() if isinstance(v, Key)}
    # A name that is wholly computed could be any, and would refuse every ADK client's state.
    written = (key for key in walk(app, ()).writers if key.strip(ANY))
    return ServedApp(
        path.name if path.is_dir() else app.name,  # ADK's clients know an agent by its folder
        app,
        client_tools=_listed(entries, "CLIENT_TOOLS") or (),
        client_keys=_listed(entries, "CLIENT_KEYS"),
        own_keys=frozenset({*declared, *written}),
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
        return tuple(_name_of(item) for item in items)
    return None


def _name_of(item: object) -> str:
    return str(getattr(item, "name", None) or getattr(item, "__name__", item))


def _lend(model: BaseLlm | None, app: App) -> None:
    """Agents that name no model get the server's. A sub-agent inherits its parent's."""
    assert app.root_agent
    for node in nodes_in(app.root_agent) if model else ():
        if isinstance(node, LlmAgent) and not isinstance(node.parent_agent, LlmAgent):
            unset = not node.model or getattr(node.model, "model", None) == "default"
            node.model = model if model and unset else node.model
