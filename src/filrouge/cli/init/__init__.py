"""`filrouge init`: write a small agent folder."""

import keyword
import re
import shlex
import sys
from importlib.resources import files
from pathlib import Path
from string import Template

import click

from filrouge.errors import InvalidInput
from filrouge.kit.options import json_option, print_json
from filrouge.kit.terminal import say

# ADK imports the folder by its name.
_TAKEN = {"filrouge", "google", "services", "user", *sys.stdlib_module_names, *keyword.kwlist}


@click.command("init")
@click.argument("path", type=click.Path(file_okay=False, path_type=Path), default="my_agent")
@json_option
def command(path: Path, as_json: bool) -> None:
    """Write an agent, its services.yaml and its test in the folder PATH (default: my_agent)."""
    contents = _contents(_checked_name(path.resolve().name))
    if clashes := [name for name in contents if (path / name).exists()]:
        raise InvalidInput(f"{path} already has {', '.join(clashes)}. Nothing was written.")
    if not (path / ".gitignore").exists():
        contents[".gitignore"] = ".env\n.adk/\n__pycache__/\n"
    path.mkdir(parents=True, exist_ok=True)
    for name, text in contents.items():
        (path / name).write_text(text, "utf-8")
    if as_json:
        print_json({"path": str(path), "files": list(contents)})
        return
    say(f"Wrote {', '.join(contents)} in {path}.")
    say(f"Put GOOGLE_API_KEY=... or MODEL=ollama/qwen3 in {path / '.env'}, then try:")
    for program in ("pytest", "filrouge check", "filrouge chat", "adk web"):
        say(f"  {program} {shlex.quote(str(path))}")


def _checked_name(name: str) -> str:
    if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and name not in _TAKEN:
        return name
    better = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
    if not better[:1].isalpha() or better in _TAKEN:
        better = f"my_{better or 'agent'}"
    raise InvalidInput(f"ADK cannot import a folder named {name!r}. Try {better}.")


def _contents(app_name: str) -> dict[str, str]:
    contents = {"__init__.py": ""}
    for name in ("agent.py.tmpl", "services.yaml", "test_agent.py.tmpl"):
        text = files(__package__).joinpath("template", name).read_text("utf-8")
        contents[name.removesuffix(".tmpl")] = Template(text).substitute(name=app_name)
    return contents
