"""The flags that settle an ambiguous table, for every command that reads one."""

import functools
from collections.abc import Callable
from typing import Any

import click

from filrouge.errors import InvalidInput
from filrouge.kit.options import together
from filrouge.kit.tables import TableOptions, Unreadable
from filrouge.kit.texts import choose_language

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}
_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def _delimiter(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    delimiter = _DELIMITERS.get(value.lower(), value)
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise click.BadParameter("give comma, semicolon, tab, pipe, space or one character.")
    return delimiter


def pairs(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """The callback of a repeated NAME=VALUE option."""
    if not all("=" in value for value in values):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return {name.strip(): text.strip() for name, _, text in (v.partition("=") for v in values)}


_OPTIONS = {
    "encoding": click.option("--encoding", help="Such as utf-8 or cp1252. Default: detected."),
    "delimiter": click.option(
        "--delimiter", callback=_delimiter, help="comma, semicolon, tab, pipe or one character."
    ),
    "sheet": click.option("--sheet", help="A workbook's sheet, by name or number."),
    "header_row": click.option(
        "--header-row",
        type=click.IntRange(min=0),
        metavar="LINE",
        help="The header's line; 0 if there is none.",
    ),
    "decimal": click.option(
        "--decimal",
        type=click.Choice(list(_MARKS)),
        metavar="point|comma",
        callback=lambda _, __, value: _MARKS.get(value),
        help="The decimal mark, which settles 1,234.",
    ),
    "date_order": click.option(
        "--date-order", type=click.Choice(["dmy", "mdy"]), help="Settles 01/02/2024."
    ),
    "columns": click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=HEADER",
        callback=pairs,
        help="The column that holds a field, by header or position; none if empty. Repeatable.",
    ),
    "skip_rows": click.option(
        "--skip-row",
        "skip_rows",
        multiple=True,
        type=click.IntRange(min=1),
        metavar="LINE",
        help="A line that is not data. Repeatable.",
    ),
}

dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show how the file is understood, and store nothing."
)


def table_options(command: Callable[..., Any], *, columns: bool = True) -> Callable[..., Any]:
    """Add the flags to a command, which receives them as one argument, `table_options`.

    A file's refusal is worded in the language of `--lang`, or else of the locale.
    """
    names = [name for name in _OPTIONS if columns or name != "columns"]

    @functools.wraps(command)
    def gather(*args: Any, **kwargs: Any) -> Any:
        chosen = TableOptions(**{name: kwargs.pop(name) for name in names})
        try:
            return command(*args, table_options=chosen, **kwargs)
        except Unreadable as error:
            lang = choose_language(click.get_current_context().params.get("lang"))
            raise InvalidInput(error.message.told(lang)) from error

    return together(*(_OPTIONS[name] for name in names))(gather)
