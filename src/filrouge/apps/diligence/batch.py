"""Vetting a list of suppliers, and ranking them."""

import asyncio
from collections.abc import Callable, Sequence

from google.adk import Event

from filrouge import ConversationBusy, TurnTimeout
from filrouge.apps.diligence.archive import digest_of
from filrouge.apps.diligence.dossiers import Dossiers
from filrouge.apps.diligence.keys import Unresolved
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.apps.diligence.render import status_label
from filrouge.apps.diligence.report import Report
from filrouge.apps.diligence.supplier_list import Entry
from filrouge.kit.texts import Language

_AT_ONCE = 4


async def run_batch(
    dossiers: Dossiers,
    entries: Sequence[Entry],
    *,
    inputs: object = None,
    on_event: Callable[[Event], None] = lambda event: None,
    on_done: Callable[[], None] = lambda: None,
) -> list[Entry]:
    """The entries with their outcomes, riskiest first.

    An interrupted batch with the same entries and `inputs` keeps the reports that it had made.
    """
    digest = digest_of(entries, inputs, dossiers.lang, dossiers.demo)
    started = await dossiers.archive.start_batch(digest)
    waiting = iter(entries)
    summarise = True

    async def work() -> None:
        nonlocal summarise
        for entry in waiting:
            if entry.supplier:
                entry.outcome = _settled(await dossiers.latest(entry.supplier, since=started))
            if entry.supplier and entry.outcome is None:
                try:
                    entry.outcome = await dossiers.run(
                        entry.supplier,
                        entry.documents,
                        on_event,
                        session_id=entry.session_id,
                        summarise=summarise,
                    )
                except (TurnTimeout, ConversationBusy) as error:
                    entry.outcome = Unresolved(message=str(error))
                    await dossiers.archive.note_problem(entry.session_id or "", str(error))
            # A model that is slow or down must not be waited for a thousand times.
            summarise = summarise and not (entry.report and entry.report.summary.model_error)
            on_done()

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(_AT_ONCE):
                workers.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    await dossiers.archive.finish_batch(digest)
    return sorted(entries, key=lambda entry: -entry.report.standing if entry.report else 1)


def _settled(report: Report | None) -> Report | None:
    return None if report and any(gap.is_transient for gap in report.gaps) else report


def _change(report: Report) -> object:
    """The difference in score, unless it comes of checking less."""
    if (changes := report.changes) is None:
        return None
    difference = report.risk.score - changes.previous_score
    if changes.direction == "less_checked" or (changes.direction == "worse" and difference <= 0):
        return label(report.lang, changes.direction)
    return difference


def ranking(entries: Sequence[Entry], lang: Language) -> list[list[object]]:
    """The ranked table, its header first."""
    checks = next((list(entry.report.checks) for entry in entries if entry.report), [])
    titles = ["rank", "supplier", "SIREN", "score", "band", "change", *checks, "main_finding"]
    rows: list[list[object]] = [[label(lang, title) for title in titles]]
    for rank, entry in enumerate(entries, 1):
        if report := entry.report:
            risk = report.risk
            main = max(report.flags + report.gaps, key=lambda fact: fact.points, default=None)
            name = report.supplier.name + f" ({label(lang, 'invented')})" * report.fictional
            row: list[object] = [rank, name, report.supplier.siren, risk.score]
            row += [label(lang, risk.band), _change(report)]
            row += [status_label(lang, check) for check in report.checks.values()]
            finding = [main.text] if main else []
            for flag in report.unchecked[:1]:
                earlier = label(lang, "earlier_flag")
                finding.append(LABELS(lang, "pair", name=earlier, value=flag.text))
            if unchecked := ", ".join(label(lang, check) for check in risk.not_checked):
                finding.append(
                    LABELS(lang, "pair", name=label(lang, "gaps_title"), value=unchecked)
                )
            rows.append([*row, " ".join(finding)])
        elif isinstance(entry.outcome, Unresolved):
            why = LABELS(lang, "on_line", line=entry.line, problem=entry.problem)
            row = [None, entry.text, None, None, label(lang, "not_assessed"), None]
            rows.append([*row, *[None] * len(checks), why])
    return rows
