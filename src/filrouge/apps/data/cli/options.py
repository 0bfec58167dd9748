"""The flags that override how a dataset is read, on the command line or after /open."""

import functools
from collections.abc import Callable
from typing import Any

import click

from filrouge.errors import InvalidInput
from filrouge.kit.table_options import pairs, table_options
from filrouge.kit.tables import TableOptions


def read_options(body: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags that override the reading, as one argument, `options`."""

    @click.option(
        "--format",
        "file_format",
        type=click.Choice(["csv", "xlsx", "parquet", "jsonl"]),
        help="Default: detected. xlsx stands for any workbook.",
    )
    @click.option(
        "--type",
        "types",
        multiple=True,
        metavar="COLUMN=TYPE",
        callback=pairs,
        help="Read a column as text, number, date or boolean. Repeatable.",
    )
    @click.option(
        "--missing",
        multiple=True,
        metavar="TEXT",
        help="What marks a missing value, instead of NA, null and the like. Repeatable.",
    )
    @click.option("--keep-rows", is_flag=True, help="Keep empty, malformed, note and total rows.")
    @click.option("--row-names", is_flag=True, help="The first column has no header of its own.")
    @functools.wraps(body)
    def gather(
        table_options: TableOptions,
        file_format: Any,
        types: dict[str, str],
        missing: tuple[str, ...],
        keep_rows: bool,
        row_names: bool,
        **others: Any,
    ) -> Any:
        from filrouge.apps.data.reading import ReadOptions

        options = ReadOptions(
            table_options, file_format, types, missing or None, keep_rows, row_names
        )
        return body(options=options, **others)

    return table_options(gather, columns=False)


def typed_options(words: list[str]) -> Any:
    """The `ReadOptions` that flags typed after /open stand for."""
    parser = click.command(add_help_option=False)(read_options(lambda options: options))
    try:
        return parser.main(words, "/open", standalone_mode=False)
    except click.ClickException as error:
        raise InvalidInput(error.format_message()) from None
