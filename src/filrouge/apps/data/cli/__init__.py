"""`filrouge data`: a conversation about files, or the profile of one."""

import functools
from pathlib import Path
from typing import Any

import click

from filrouge.apps.data.cli.options import read_options
from filrouge.kit.options import (
    blocking,
    conversation_options,
    json_option,
    lang_option,
    print_json,
)
from filrouge.kit.progress import progress_bar
from filrouge.kit.table_options import dry_run_option
from filrouge.kit.texts import choose_language

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _ChatByDefault(click.Group):
    """A group whose subcommand is `chat` unless another is named."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["chat", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_ChatByDefault, subcommand_metavar="[FILE]... | COMMAND [ARGS]...")
def command() -> None:
    """Profile, query and plot CSV files, workbooks, Parquet and JSON Lines.

    `filrouge data FILE...` is short for `filrouge data chat FILE...`.
    """


@command.command()
@click.argument("files", nargs=-1, type=_FILE)
@click.option("--session", default="default", show_default=True, help="The conversation's name.")
@click.option(
    "--plots",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The folder where plots are saved. Default: the current one.",
)
@dry_run_option
@conversation_options
@read_options
@blocking
async def chat(model: str | None, lang: str | None, dry_run: bool, **given: Any) -> None:
    """Open files in a conversation, or go back to one."""
    if dry_run:
        return await _print_accounts(given["files"], given["options"], choose_language(lang))
    from filrouge.apps.data.cli.conversation import converse
    from filrouge.models import choose_model

    await converse(model=choose_model(model), lang=choose_language(lang), **given)


async def _print_accounts(files: list[Path], options: Any, lang: str) -> None:
    from filrouge.apps.data.reading import in_background, profile_file
    from filrouge.kit.tables.printing import print_account

    if not files:
        raise click.UsageError("--dry-run needs a file.")
    for file in files:
        found = await in_background(functools.partial(profile_file, file, file.name, options))
        print_account(found.account, lang, dry_run=True)


@command.command()
@click.argument("file", type=_FILE)
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Write one HTML page there."
)
@json_option
@lang_option
@click.option("--db", hidden=True, expose_value=False)  # a profile stores nothing
@click.option("--dry-run", is_flag=True, hidden=True, expose_value=False)
@read_options
@blocking
async def profile(
    file: Path, html: Path | None, as_json: bool, lang: str | None, options: Any
) -> None:
    """Print the exact profile of a file."""
    from filrouge.apps.data import report
    from filrouge.apps.data.reading import in_background, profile_file
    from filrouge.apps.data.texts import TEXTS

    language = choose_language(lang)
    if html and html.exists() and html.samefile(file):
        raise click.BadParameter("it would overwrite the data.", param_hint="--html")
    with progress_bar(TEXTS(language, "reading", name=file.name), counts=False) as bar:
        found = await in_background(lambda job: profile_file(file, file.name, options, job), bar)
    figures = found.figures | {"notices": report.notes(found.figures, language)}
    if html:
        from filrouge.kit.terminal import say

        html.write_text(report.page(figures, language), encoding="utf-8")
        say(TEXTS(language, "saved", path=html), stderr=as_json)
    if as_json:
        print_json(figures | {"account": found.account.as_json(language)})
    elif not html:
        from filrouge.apps.data.cli.printing import print_profile
        from filrouge.kit.tables.printing import print_account

        print_profile(found.figures, language)
        print_account(found.account, language)
