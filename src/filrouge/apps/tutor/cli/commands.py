"""The tutor's subcommands: progress, themes, import and report."""

import shlex
from pathlib import Path

import click

from filrouge.apps.tutor.cli import display
from filrouge.apps.tutor.cli.display import TEXTS
from filrouge.errors import InvalidInput
from filrouge.kit.options import (
    blocking,
    db_option,
    json_option,
    lang_option,
    print_json,
    user_option,
)
from filrouge.kit.table_options import table_options
from filrouge.kit.tables import TableOptions, csv_text, write_csv
from filrouge.kit.terminal import print_table, say
from filrouge.kit.texts import choose_language

_APP = "tutor"
_SKIPPED_SHOWN = 50


@click.command()
@user_option
@lang_option
@db_option
@json_option
@blocking
async def progress(user: str, lang: str | None, db: str, as_json: bool) -> None:
    """Show a learner's level, totals and notions to review."""
    from filrouge import Store
    from filrouge.apps.tutor.state import stored_progress
    from filrouge.apps.tutor.tools import standing

    async with Store(db) as store:
        state = await store.get_user_state(app_name=_APP, user_id=user)
    themes = stored_progress(user, state.get("progress"))
    if as_json:
        print_json({"themes": {name: each.summary() for name, each in themes.items()}})
        return
    language = choose_language(lang)
    standings = {name: standing(name, each, language) for name, each in themes.items()}
    display.progress({"themes": standings, "missed_words": state.get("missed_words")}, language)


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
    "--format",
    "file_format",
    type=click.Choice(["gift", "aiken", "anki", "table"]),
    help="Default: detected.",
)
@table_options
@lang_option
@db_option
@json_option
@blocking
async def import_file(
    file: Path,
    theme: str | None,
    vocabulary: bool,
    replace: bool,
    file_format: str | None,
    table_options: TableOptions,
    lang: str | None,
    db: str,
    as_json: bool,
) -> None:
    """Add or update questions from a GIFT, Aiken, Anki, CSV or xlsx FILE."""
    from filrouge.apps.tutor.readers import read_questions

    parsed = read_questions(file, file_format, table_options)
    questions, skipped = parsed.questions, parsed.skipped
    if not questions:
        if as_json and skipped:
            print_json({"imported": 0, "skipped": skipped})
        cause = "".join(TEXTS("en", "skipped", **each) + "." for each in skipped[:1])
        raise InvalidInput(f"{file.name} has no question that can be imported. {cause}".strip())
    if replace and skipped:
        raise InvalidInput(
            "--replace would remove the questions that cannot be read, so nothing was imported. "
            + TEXTS("en", "skipped", **skipped[0])
        )
    from filrouge import Store
    from filrouge.apps.tutor import bank

    async with Store(db) as store:
        theme = await bank.add_file(
            store, file, questions, theme, words=vocabulary, replace=replace
        )
    if as_json:
        print_json({"imported": len(questions), "skipped": skipped})
        return
    language = choose_language(lang)
    for each in skipped[:_SKIPPED_SHOWN]:
        say(TEXTS(language, "skipped", **each), "yellow")
    if len(skipped) > _SKIPPED_SHOWN:
        say(f"+{len(skipped) - _SKIPPED_SHOWN} (--json)", "yellow")
    say(TEXTS(language, "imported", theme=theme, imported=len(questions), skipped=len(skipped)))
    say(TEXTS(language, "study", command=f"filrouge tutor --theme {shlex.quote(theme)}"), "dim")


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
    """Show levels by learner and theme, the notions most missed, and who is overdue."""
    printed = [csv_path == "-", html_path == "-", as_json]
    if sum(printed) > 1:
        raise click.UsageError("Only one of --csv, --html and --json can go to standard output.")
    from filrouge import Store
    from filrouge.apps.tutor import bank, rules
    from filrouge.apps.tutor import report as reports
    from filrouge.apps.tutor.state import PROGRESS, stored_progress

    async with Store(db) as store:
        only = await bank.open_theme(store, theme) if theme else None
        stored = await store.users_with_key(app_name=_APP, key=PROGRESS.name)
    learners = {
        user: {
            name: each
            for name, each in stored_progress(user, value).items()
            if only in (None, name)
        }
        for user, value in stored.items()
    }
    language, now = choose_language(lang), rules.now()
    result = reports.build(learners, now, language)
    if csv_path == "-":
        click.echo(csv_text(reports.csv_rows(result)).encode(), nl=False)
    elif csv_path:
        # French spreadsheets expect semicolons.
        write_csv(csv_path, reports.csv_rows(result), delimiter=";" if language == "fr" else ",")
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
