"""Reports and rankings, on the screen and in files."""

import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

from rich.markdown import Markdown

from filrouge.apps.diligence.batch import ranking
from filrouge.apps.diligence.cli.settings import Settings
from filrouge.apps.diligence.labels import LABELS
from filrouge.apps.diligence.render import model_blocks, to_html, to_markdown
from filrouge.apps.diligence.report import Report
from filrouge.apps.diligence.supplier_list import Entry
from filrouge.errors import InvalidInput
from filrouge.kit.options import print_json
from filrouge.kit.tables import write_csv
from filrouge.kit.tables.printing import print_account
from filrouge.kit.terminal import clean, console, print_table, say

_FORMATS = {".md": to_markdown, ".html": to_html}
_FILE_SUFFIXES = (".md", ".html", ".csv", ".json", ".pdf", ".xlsx", ".txt", ".htm")
_ROOMY_COLUMNS = 150


def check_destination(out: Path | None, suffixes: tuple[str, ...]) -> None:
    """Fail before the research, not after it."""
    if out is None:
        return
    if out.suffix in _FILE_SUFFIXES and out.suffix not in suffixes:
        raise InvalidInput(f"--out takes a folder, or a file ending in {' or '.join(suffixes)}.")
    (out.parent if out.suffix in suffixes else out).mkdir(parents=True, exist_ok=True)


def print_accounts(settings: Settings) -> None:
    """Say how the files were understood: on standard error, unless that is all that is asked."""
    _ = settings.lists  # reading them adds their accounts
    accounts, lang = settings.accounts, settings.language
    if settings.as_json:
        if settings.dry_run:
            print_json({"dry_run": True, **accounts_as_json(settings)})
        return
    with redirect_stdout(sys.stdout if settings.dry_run else sys.stderr):
        for account in accounts:
            print_account(account, lang, dry_run=settings.dry_run and account is accounts[-1])
            say()


def accounts_as_json(settings: Settings) -> dict[str, object]:
    told = [account.as_json(settings.language) for account in settings.accounts]
    return {"account": told[0], "readings": told} if told else {}


def print_early(report: Report, settings: Settings) -> None:
    """The report as soon as it exists. JSON is one document, so it waits for the model."""
    if not settings.as_json:
        _print_markdown(to_markdown(report))
    if settings.out:
        save(report, settings.out)


def print_report(report: Report, settings: Settings, *, is_printed: bool = False) -> None:
    if settings.as_json:
        print_json(report.model_dump(mode="json") | accounts_as_json(settings))
    elif not is_printed:
        _print_markdown(to_markdown(report))
    elif added := "\n\n".join(model_blocks(report)):
        _print_markdown(f"\n{added}\n")
    if settings.out:
        for path in save(report, settings.out):
            say(LABELS(report.lang, "saved", path=path), "dim", stderr=True)


def print_ranking(entries: list[Entry], settings: Settings) -> None:
    lang = settings.language
    rows = ranking(entries, lang)
    if settings.as_json:
        print_json(
            {"suppliers": [_as_json(entry) for entry in entries]} | accounts_as_json(settings)
        )
    else:
        if settings.demo and entries[0].report:
            _print_markdown(to_markdown(entries[0].report))
            say()
        _print_rows(rows)
        if settings.demo:
            say("\n" + LABELS(lang, "demo_hint"), "dim", stderr=True)
    save_ranking(entries, settings)


def save_ranking(entries: list[Entry], settings: Settings) -> None:
    lang = settings.language
    if out := settings.out:
        table = out if out.suffix == ".csv" else out / "ranking.csv"
        write_csv(table, ranking(entries, lang), delimiter=";" if lang == "fr" else ",")
        for entry in entries:
            if entry.report and table != out:
                save(entry.report, out)
        say(LABELS(lang, "saved", path=out), "dim", stderr=True)


def _print_markdown(text: str) -> None:
    if sys.stdout.isatty():
        console().print(Markdown(clean(text)))
    else:
        say(text, end="")


def _print_rows(rows: list[list[object]]) -> None:
    if console().width < _ROOMY_COLUMNS:  # the last column repeats what was not checked
        rows = [[*row[:6], row[-1]] for row in rows]
    print_table(rows[0], rows[1:])


def _as_json(entry: Entry) -> dict[str, object]:
    outcome = entry.outcome.model_dump(mode="json") if entry.outcome else {}
    return {"line": entry.line, "input": entry.text, **outcome}


def save(report: Report, out: Path) -> list[Path]:
    supplier = report.supplier
    stem = supplier.siret or supplier.siren or re.sub(r"\W+", "-", supplier.name)[:60].strip("-")
    paths = [out] if out.suffix in _FORMATS else [out / f"{stem}{suffix}" for suffix in _FORMATS]
    for path in paths:
        path.write_text(_FORMATS[path.suffix](report), encoding="utf-8")
    return paths
