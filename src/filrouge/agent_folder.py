"""Load the agent that a folder defines.

The layouts are ADK's. Its own loader is not used, because it imports a folder by its bare name:
`my-agent`, `email`, or a second folder of the same name would fail or load something else.
"""

import hashlib
import os
import re
import sys
import traceback
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.workflow import BaseNode

from filrouge.check.structure import all_nodes
from filrouge.errors import FilrougeError, InvalidInput
from filrouge.memory.recall import Recall, as_recall
from filrouge.models import explain_model_error
from filrouge.provider_settings import export_env_file

_ENTRY_FILES = ("agent.py", "__init__.py", "root_agent.yaml")


def load_app(path: str | os.PathLike[str]) -> App:
    """The `app` that `path` defines, or its `root_agent` in an `App` named after the folder.

    `path` is a folder with `agent.py`, `__init__.py` or `root_agent.yaml`, or one such file.
    This runs its code, after adding its `.env` and the working folder's to the environment.
    Raises `InvalidInput` if there is no agent or the code fails. A failure of one of its models
    that the agent does not handle will be raised as `ModelUnavailable`.
    """
    path = Path(path).expanduser().resolve()
    if not path.exists():
        raise InvalidInput(f"{path} does not exist. `filrouge init` writes an agent folder.")
    folder = path if path.is_dir() else path.parent
    for source in (folder, folder.parent, Path.cwd()):
        export_env_file(source / ".env")
    for file in _entry_files(path):
        found = _load(file)
        if isinstance(found, BaseNode):
            name = folder.name if file.name in _ENTRY_FILES else file.stem
            plugins = list(getattr(found, "plugins", ()))
            found = App(name=_app_name(name), root_agent=found, plugins=plugins)
        if found is not None:
            _explain_model_errors(found)
            return found
    raise InvalidInput(
        f"{path} has no agent: it needs an agent.py that defines `root_agent` or `app`."
    )


def declared_recall(path: str | os.PathLike[str]) -> Recall | None:
    """The `RECALL` that stands beside the agent, once `load_app` has loaded it."""
    for file in _entry_files(Path(path).expanduser().resolve()):
        module = sys.modules.get(_module_name(file)) if file.suffix == ".py" else None
        if (declared := getattr(module, "RECALL", None)) is not None:
            return as_recall(declared, f"RECALL in {file}")
    return None


def _entry_files(path: Path) -> list[Path]:
    files = [path / name for name in _ENTRY_FILES] if path.is_dir() else [path]
    return [file for file in files if file.is_file() and file.suffix in (".py", ".yaml")]


def _explain_model_errors(app: App) -> None:
    for node in all_nodes(app):
        if isinstance(node, LlmAgent):
            callbacks = node.canonical_on_model_error_callbacks
            if explain_model_error not in callbacks:
                node.on_model_error_callback = [*callbacks, explain_model_error]


def _load(file: Path) -> App | BaseNode | None:
    try:
        if file.suffix == ".yaml":
            from google.adk.agents.config_agent_utils import from_config

            return from_config(str(file))
        module = import_module(_module_name(file))
    except FilrougeError:
        raise
    except (Exception, SystemExit) as error:
        raise InvalidInput(_describe(error, file)) from error
    app, agent = getattr(module, "app", None), getattr(module, "root_agent", None)
    if isinstance(app, App):
        return app
    if agent is None or isinstance(agent, App | BaseNode):
        return agent
    raise InvalidInput(f"`root_agent` in {file} is a {type(agent).__name__}, not an ADK agent.")


def _module_name(file: Path) -> str:
    top = file.parent
    while (top / "__init__.py").is_file() and (top.parent / "__init__.py").is_file():
        top = top.parent
    # For `import tools` and `from my_agent import tools`. Last, so that they shadow nothing.
    homes = [top.parent] if top != file.parent else [top, top.parent]
    package = _package(top)
    sys.path.extend(str(home) for home in homes if str(home) not in sys.path)
    inner = file.with_suffix("").relative_to(top).parts
    return ".".join([package, *(part for part in inner if part != "__init__")])


def _package(folder: Path) -> str:
    """Import `folder` under its own name if that is free, else under one made of its path."""
    name = folder.name
    if not name.isidentifier() or not _is_free(name, folder):
        name = f"agent_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
    if name not in sys.modules:
        init = folder / "__init__.py"
        spec = spec_from_file_location(name, init) if init.is_file() else None
        spec = spec or ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = module_from_spec(spec)
        try:
            if init.is_file() and spec.loader:
                spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return name


def _is_free(name: str, folder: Path) -> bool:
    try:
        spec = find_spec(name)
    except ValueError:  # imported, from nowhere
        return False
    return spec is None or folder in map(Path, spec.submodule_search_locations or ())


def _app_name(name: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return name if name[:1].isalpha() and name != "user" else f"agent_{name}"


def _describe(error: BaseException, file: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(file.parent)]
    place = f"{own[-1].filename}, line {own[-1].lineno}" if own else file
    return f"Cannot load {place}: {type(error).__name__}: {error}"
