"""Running dossiers with their progress on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from google.adk import Event
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TaskID,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from filrouge.apps.diligence.batch import run_batch
from filrouge.apps.diligence.cli.printing import (
    check_destination,
    print_accounts,
    print_early,
    print_ranking,
    print_report,
)
from filrouge.apps.diligence.cli.settings import Settings
from filrouge.apps.diligence.documents import Documents
from filrouge.apps.diligence.dossiers import Dossiers, report_in
from filrouge.apps.diligence.identifiers import Supplier
from filrouge.apps.diligence.keys import Unresolved
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.apps.diligence.lists import KeptLists
from filrouge.apps.diligence.steps.opening import candidate_lines
from filrouge.apps.diligence.supplier_list import Entry
from filrouge.errors import InvalidInput
from filrouge.kit.options import print_json
from filrouge.kit.terminal import console, say


async def vet_one(settings: Settings, asked: Supplier, documents: Documents | None = None) -> None:
    check_destination(settings.out, (".md", ".html"))
    print_accounts(settings)
    if settings.dry_run:
        return
    async with settings.dossiers() as dossiers:
        with ExitStack() as showing:
            show_step, is_printed = showing.enter_context(_steps(settings)), False

            def on_event(event: Event) -> None:
                nonlocal show_step, is_printed
                show_step(event)
                if not is_printed and (report := report_in(event)):
                    showing.close()  # a live board would draw over the report
                    print_early(report, settings)
                    show_step, is_printed = showing.enter_context(_steps(settings)), True

            outcome = await dossiers.run(asked, documents, on_event)
    if isinstance(outcome, Unresolved):
        if settings.as_json:
            print_json(outcome.model_dump(mode="json"))
        lines = candidate_lines(outcome, settings.language)
        raise InvalidInput("\n  ".join([outcome.message, *lines]))
    print_report(outcome, settings, is_printed=is_printed)
    if not (settings.out or settings.as_json or settings.demo) and outcome.supplier.siren:
        say(LABELS(outcome.lang, "save_hint", supplier=outcome.supplier.siren), "dim", stderr=True)


async def vet_many(settings: Settings, entries: list[Entry]) -> None:
    check_destination(settings.out, (".csv",))
    print_accounts(settings)
    if settings.dry_run:
        return
    async with settings.dossiers() as dossiers:
        ranked = await run_with_progress(dossiers, entries, settings)
    print_ranking(ranked, settings)
    if not any(entry.report for entry in ranked):
        raise InvalidInput("No supplier could be assessed.")


async def run_with_progress(
    dossiers: Dossiers, entries: list[Entry], settings: Settings
) -> list[Entry]:
    lists = [(path.name, path.stat().st_mtime) for path in settings.sanctions]
    kept = [each.digest for each in await KeptLists(dossiers.store).all()]
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    hidden = settings.trace or (settings.as_json and not sys.stderr.isatty())
    with Progress(*columns, console=console(stderr=True), disable=hidden) as bar:
        task = bar.add_task("", total=len(entries))
        return await run_batch(
            dossiers,
            entries,
            inputs=(lists, kept, settings.registry_url, settings.bodacc_url),
            on_event=_trace if settings.trace else lambda event: None,
            on_done=lambda: bar.advance(task),
        )


def _trace(event: Event) -> None:
    if not event.partial:
        keys = ", ".join(event.actions.state_delta) or "-"
        say(f"author={event.author:<18} branch={event.branch or '-':<14} keys={keys}", stderr=True)


@contextmanager
def _steps(settings: Settings) -> Iterator[Callable[[Event], None]]:
    """A live line for each step on a terminal; a line for each change in a log."""
    if settings.trace:
        yield _trace
        return
    lang, live = settings.language, sys.stderr.isatty()
    columns = (
        SpinnerColumn(finished_text="·"),
        TextColumn("{task.fields[step]}", markup=False),
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
    )
    board = Progress(*columns, console=console(stderr=True))
    tasks: dict[str, TaskID] = {}
    writing: list[TaskID] = []
    reused: set[str] = set()

    def on_event(event: Event) -> None:
        if not (news := (event.custom_metadata or {}).get("diligence")):
            return
        step, status = label(lang, news["step"]), label(lang, news["status"])
        if not live:
            if not settings.as_json:
                say(LABELS(lang, "pair", name=step, value=status), stderr=True)
            return
        if news["status"] == "reused":
            reused.add(step)
        elif step in reused:
            status += f" ({label(lang, 'reused')})"
        if step not in tasks or news["step"] in ("writer", "reviewer"):
            tasks[step] = board.add_task(status, total=1, step=step)
        board.update(tasks[step], description=status, completed=news["status"] != "running")
        if news["step"] in ("analyst", "writer", "reviewer", "summary"):
            # These run one after another: each one's start is the end of the last.
            for task in writing[-1:]:
                board.update(task, description=label(lang, "done"), completed=1)
            writing.append(tasks[step])

    with board if live else nullcontext():
        yield on_event
