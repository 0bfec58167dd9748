"""The tutor's subcommands: progress, themes, import and report."""

import shlex
from pathlib import Path
from typing import Any

import click

from filrouge.apps.tutor.cli import display
from filrouge.apps.tutor.cli.display import TEXTS
from filrouge.kit.options import (
    blocking,
    db_option,
    json_option,
    lang_option,
    print_json,
    user_option,
)
from filrouge.kit.table_options import dry_run_option, table_options
from filrouge.kit.tables import TableOptions, csv_text, write_csv
from filrouge.kit.terminal import print_table, say
from filrouge.kit.texts import choose_language

_APP = "tutor"


@click.command()
@user_option
@lang_option
@db_option
@json_option
@blocking
async def progress(user: str, lang: str | None, db: str, as_json: bool) -> None:
    """Show a learner's level, totals and notions to review."""
    from filrouge import Store
    from filrouge.apps.tutor.questions import readable
    from filrouge.apps.tutor.state import stored_progress
    from filrouge.apps.tutor.tools import standing

    async with Store(db) as store:
        state = await store.get_user_state(app_name=_APP, user_id=user)
    themes = stored_progress(user, state.get("progress"))
    if as_json:
        print_json({"themes": {name: each.summary() for name, each in themes.items()}})
        return
    language = choose_language(lang or state.get("lang"))
    standings = {name: standing(name, each, language) for name, each in themes.items()}
    words = list(map(readable, state.get("missed_words", [])))
    display.progress({"themes": standings, "missed_words": words}, language)


@click.command()
@lang_option
@db_option
@json_option
@blocking
async def themes(lang: str | None, db: str, as_json: bool) -> None:
    """List the themes, with their questions at each level."""
    from filrouge import Store
    from filrouge.apps.tutor import bank

    async with Store(db) as store:
        rows = await bank.themes(store)
    if as_json:
        print_json({"themes": rows})
    else:
        display.themes(rows, choose_language(lang))


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--theme", help="Default: the file's name; for a word list, vocabulary.")
@click.option("--vocabulary", is_flag=True, help="Take short answers as words to translate.")
@click.option("--replace", is_flag=True, help="Remove the theme's questions that FILE lacks.")
@click.option(
    "--answers",
    type=click.Choice(["words", "code"]),
    help="The theme's setting: words are forgiven a typo, and code is graded exactly.",
)
@click.option("--self-graded", is_flag=True, help="Let learners grade typed answers themselves.")
@click.option(
    "--answer-is",
    type=click.Choice(["text", "letter", "position", "index"]),
    help="How a table's answer names a choice; an index counts from 0. Default: detected.",
)
@click.option(
    "--format",
    type=click.Choice(["gift", "aiken", "moodle", "anki", "apkg", "table"]),
    help="Default: detected.",
)
@dry_run_option
@table_options
@lang_option
@db_option
@json_option
@blocking
async def import_file(
    file: Path,
    dry_run: bool,
    table_options: TableOptions,
    lang: str | None,
    db: str,
    as_json: bool,
    **wishes: Any,
) -> None:
    """Add or update questions from a Moodle, Anki, Kahoot, Quizlet, CSV or Excel FILE."""
    from filrouge import Store
    from filrouge.apps.tutor.trainer import importing
    from filrouge.kit.tables.printing import print_account

    language = choose_language(lang)
    read = importing.read(file, importing.Wishes(**wishes), table_options)
    count, skipped = len(read.questions), read.parsed.skipped
    result = {"imported": count, "skipped": skipped, "theme": read.theme, "dry_run": dry_run}
    result["account"] = read.account.as_json(language)
    if as_json and skipped and not count:
        print_json(result)
    read.check()
    if not dry_run:
        async with Store(db) as store:
            await read.store(store)
    if as_json:
        print_json(result)
        return
    print_account(read.account, language, dry_run=dry_run)
    if not dry_run:
        say(TEXTS(language, "imported", theme=read.theme, imported=count, skipped=len(skipped)))
        study = f"filrouge tutor --theme {shlex.quote(read.theme)}"
        say(TEXTS(language, "study", command=study), "dim")


def _output_option(name: str, summary: str) -> click.Option:
    return click.Option(
        [f"--{name}", f"{name}_path"],
        is_flag=False,
        flag_value="-",
        metavar="[FILE]",
        help=f"Write {summary} to FILE, else to standard output.",
    )


@click.command(params=[_output_option("csv", "CSV"), _output_option("html", "a page with charts")])
@click.option("--theme", help="Only this theme.")
@lang_option
@db_option
@json_option
@blocking
async def report(
    csv_path: str | None,
    html_path: str | None,
    theme: str | None,
    lang: str | None,
    db: str,
    as_json: bool,
) -> None:
    """Show levels by learner and theme, what is most missed, and who is overdue."""
    printed = [csv_path == "-", html_path == "-", as_json]
    if sum(printed) > 1:
        raise click.UsageError("Only one of --csv, --html and --json can go to standard output.")
    from filrouge import Store
    from filrouge.apps.tutor import rules
    from filrouge.apps.tutor.trainer import report as reports

    language, now = choose_language(lang), rules.now()
    async with Store(db) as store:
        result = await reports.gather(store, _APP, theme, language)
    if csv_path == "-":
        click.echo(csv_text(reports.csv_rows(result)).encode(), nl=False)
    elif csv_path:
        write_csv(csv_path, reports.csv_rows(result), delimiter=reports.DELIMITERS[language])
    if html_path:
        with click.open_file(html_path, "wb") as page:
            page.write(reports.html(result, now, language).encode())
    if as_json:
        print_json(result)
    elif csv_path or html_path:
        for path in filter(None, (csv_path, html_path)):
            if path != "-":
                say(TEXTS(language, "written", path=path), stderr=any(printed))
    elif not result["levels"]:
        say(reports.TEXTS(language, "empty"))
    else:
        for name, lines in result.items():
            say(reports.TEXTS(language, name), "bold cyan")
            if lines:
                print_table(*reports.section(result, name, language))
            say("" if lines else reports.TEXTS(language, "none") + "\n")
