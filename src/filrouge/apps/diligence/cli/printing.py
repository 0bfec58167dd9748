"""Reports and rankings, on the screen and in files."""

import re
import sys
from pathlib import Path

from rich.markdown import Markdown

from filrouge.apps.diligence.batch import ranking
from filrouge.apps.diligence.cli.settings import Settings
from filrouge.apps.diligence.labels import LABELS
from filrouge.apps.diligence.render import to_html, to_markdown
from filrouge.apps.diligence.report import Report
from filrouge.apps.diligence.supplier_list import Entry
from filrouge.errors import InvalidInput
from filrouge.kit.options import print_json
from filrouge.kit.tables import write_csv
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


def print_report(report: Report, settings: Settings) -> None:
    if settings.as_json:
        print_json(report.model_dump(mode="json"))
    else:
        _print_markdown(report)
    if settings.out:
        for path in _save(report, settings.out):
            say(LABELS(report.lang, "saved", path=path), "dim", stderr=True)


def print_ranking(entries: list[Entry], settings: Settings) -> None:
    lang = settings.language
    rows = ranking(entries, lang)
    if settings.as_json:
        print_json({"suppliers": [_as_json(entry) for entry in entries]})
    else:
        if settings.demo and entries[0].report:
            _print_markdown(entries[0].report)
            say()
        _print_rows(rows)
        if settings.demo:
            say("\n" + LABELS(lang, "demo_hint"), "dim", stderr=True)
    if out := settings.out:
        table = out if out.suffix == ".csv" else out / "ranking.csv"
        write_csv(table, rows, delimiter=";" if lang == "fr" else ",")
        for entry in entries:
            if entry.report and table != out:
                _save(entry.report, out)
        say(LABELS(lang, "saved", path=out), "dim", stderr=True)


def _print_markdown(report: Report) -> None:
    if sys.stdout.isatty():
        console().print(Markdown(clean(to_markdown(report))))
    else:
        say(to_markdown(report), end="")


def _print_rows(rows: list[list[object]]) -> None:
    if console().width < _ROOMY_COLUMNS:  # the last column repeats what was not checked
        rows = [[*row[:6], row[-1]] for row in rows]
    print_table(rows[0], rows[1:])


def _as_json(entry: Entry) -> dict[str, object]:
    outcome = entry.outcome.model_dump(mode="json") if entry.outcome else {}
    return {"line": entry.line, "input": entry.text, **outcome}


def _save(report: Report, out: Path) -> list[Path]:
    supplier = report.supplier
    stem = supplier.siret or supplier.siren or re.sub(r"\W+", "-", supplier.name)[:60].strip("-")
    paths = [out] if out.suffix in _FORMATS else [out / f"{stem}{suffix}" for suffix in _FORMATS]
    for path in paths:
        path.write_text(_FORMATS[path.suffix](report), encoding="utf-8")
    return paths
