"""Options and output that the subcommands share."""

import asyncio
import functools
import getpass
import json
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

import click
import platformdirs
from click.core import ParameterSource

P = ParamSpec("P")
T = TypeVar("T")
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _default_db() -> str:
    return str(platformdirs.user_data_path("filrouge") / "filrouge.db")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's uid may have no name
        return "user"


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator, in the order in which `--help` lists them."""
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(options), command)


db_option = click.option(
    "--db",
    envvar="FILROUGE_DB",
    default=_default_db,
    metavar="URL-OR-PATH",
    help="SQLite path or postgresql:// URL. Default: FILROUGE_DB, else your data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
user_option = click.option("--user", default=_login_name, help="Default: your login name.")
model_option = click.option(
    "--model", help="Such as gemini-3.5-flash or ollama/qwen3. Default: MODEL or ACTIVE_PROVIDER."
)
context_option = click.option(
    "--context-tokens",
    type=click.IntRange(min=256),
    envvar="FILROUGE_CONTEXT_TOKENS",
    metavar="N",
    help="The most that a request may hold. Default: FILROUGE_CONTEXT_TOKENS, else the model's.",
)
lang_option = click.option(
    "--lang", type=click.Choice(["en", "fr"]), help="Default: the locale's language."
)
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
conversation_options = together(model_option, context_option, lang_option, user_option, db_option)


class ForwardingGroup(click.Group):
    """A command with subcommands. Options typed before one are handed to it, never dropped."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        typed = [
            option.opts[0] + ("" if option.is_flag else f"={ctx.params[option.name]}")
            for option in self.params
            if isinstance(option, click.Option)
            and option.name
            and ctx.get_parameter_source(option.name) is ParameterSource.COMMANDLINE
        ]
        return name, command, [*typed, *rest]


def blocking(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """Let an async function be a command's body."""

    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        return asyncio.run(function(*args, **kwargs))

    return run


def print_json(data: object) -> None:
    text = json.dumps(data, ensure_ascii=False, indent=2, allow_nan=False)
    # A lone surrogate has no UTF-8 form; its backslash escape is valid JSON.
    click.echo(text.encode("utf-8", "backslashreplace"))
