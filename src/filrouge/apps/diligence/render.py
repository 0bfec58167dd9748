"""A report as Markdown and as one printable page. Both take their sentences from here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from markupsafe import Markup

from filrouge.apps.diligence.facts import Fact, one_line
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.apps.diligence.report import Report, Snapshot
from filrouge.apps.diligence.scoring import Check
from filrouge.apps.diligence.wording import reworded
from filrouge.kit import pages

_TONES: dict[str, pages.Tone] = {
    "low": "good",
    "medium": "warning",
    "high": "bad",
    "critical": "bad",
    "clear": "good",
    "not_checked": "warning",
    "flagged": "bad",
}
_BAR = 25
_LONGEST_TEXT = 10_000


def to_markdown(report: Report) -> str:
    return "\n\n".join(_markdown_blocks(report)) + "\n"


def to_html(report: Report) -> str:
    title = LABELS(report.lang, "title", name=report.supplier.name)
    blocks = _html_blocks(report)
    return pages.render_page(title, blocks, lang=report.lang, subtitle=_subtitle(report))


def status_label(lang: str, check: Check) -> str:
    return label(lang, "partly" if check.status == "flagged" and check.gaps else check.status)


def _markdown_blocks(report: Report) -> Iterator[str]:
    lang = report.lang
    yield "# " + escape(LABELS(lang, "title", name=report.supplier.name))
    yield _subtitle(report)
    if report.fictional:
        yield f"> **{LABELS(lang, 'fictional')}**"
    if report.risk.not_checked:
        yield f"## {LABELS(lang, 'gaps_title')}"
        yield f"**{LABELS(lang, 'gaps_lead')}**"
        yield _markdown_list(_gaps(report))
    if report.warnings:
        yield f"## {LABELS(lang, 'warnings')}"
        yield _markdown_list(each.text for each in report.warnings)
    yield f"## {_risk(report)}"
    yield _scale(report)
    rows = [(f"**{label(lang, 'score')}**", label(lang, report.risk.band), report.risk.score)]
    for name, check in report.checks.items():
        rows.append((escape(label(lang, name)), status_label(lang, check), check.points))
    headers = [*_headers(lang, "check", "status", "points"), "0–100"]
    yield _markdown_table(headers, [(*row, _bar(row[2])) for row in rows])
    if report.changes:
        yield "## " + LABELS(lang, "changes", day=report.changes.since)
        yield _markdown_list(change_lines(report, lang))
    yield f"## {LABELS(lang, 'summary')}"
    yield from map(escape, _paragraphs(report.summary.lead))
    yield f"*{escape(_authorship(report))}*"
    if report.summary.approved:
        yield from model_blocks(report)
    for name, check in report.checks.items():
        yield "## " + escape(_pair(lang, name, status_label(lang, check)))
        yield _markdown_table(
            _headers(lang, "fact", "points", "source", "date"),
            [
                (escape(f.text), f.points or "", _markdown_source(lang, f), escape(f.date))
                for f in check.gaps + check.facts
            ],
        )
        if check.needs:
            needs = [list(map(escape, row)) for row in need_rows(check, lang)]
            yield _markdown_table(_headers(lang, "needed", "read_from", "unusable"), needs)
    if accounts := report.accounts:
        yield "## " + escape(LABELS(lang, "amounts", name=accounts.name))
        amounts = [list(map(escape, row.cells)) for row in accounts.amounts]
        yield _markdown_table(_headers(lang, "item", "amount", "source"), amounts)
    if not report.fictional:
        yield LABELS(lang, "credit")
    if report.summary.draft:
        yield from model_blocks(report)


def model_blocks(report: Report) -> Iterator[str]:
    """In Markdown, what a model added to the report: its summary, its annex or its failure."""
    if said := _by_model(report):
        title, note, text = said
        yield f"{'###' if report.summary.approved else '##'} {title}"
        yield f"**{escape(note)}**" if report.summary.draft else f"*{escape(note)}*"
        yield from map(escape, _paragraphs(text))
    elif report.summary.model_error:
        yield escape(LABELS(report.lang, "model_failed", error=report.summary.model_error))


def _html_blocks(report: Report) -> Iterator[Markup]:
    lang, risk = report.lang, report.risk
    if report.fictional:
        yield pages.notice(LABELS(lang, "fictional"), "neutral")
    if risk.not_checked:
        yield pages.heading(LABELS(lang, "gaps_title"))
        yield pages.notice(LABELS(lang, "gaps_lead"))
        yield pages.bullets(_gaps(report))
    if report.warnings:
        yield pages.heading(LABELS(lang, "warnings"))
        yield pages.bullets(each.text for each in report.warnings)
    yield pages.heading(_risk(report))
    yield pages.paragraph(_scale(report))
    bars = [(label(lang, name), check.points) for name, check in report.checks.items()]
    tone = "warning" if risk.not_checked and risk.band == "low" else _TONES[risk.band]
    bars.insert(0, (label(lang, "score"), risk.score))
    yield pages.bar_chart(bars, title=LABELS(lang, "chart"), maximum=100, tone=tone)
    if report.changes:
        yield pages.heading(LABELS(lang, "changes", day=report.changes.since))
        yield pages.bullets(change_lines(report, lang))
    yield pages.heading(LABELS(lang, "summary"))
    yield from map(pages.paragraph, _paragraphs(report.summary.lead))
    yield pages.notice(_authorship(report), "neutral")
    if report.summary.approved:
        yield from _html_by_model(report)
    for name, check in report.checks.items():
        badge = pages.badge(status_label(lang, check), _TONES[check.status])
        yield pages.heading(Markup("{} {}").format(label(lang, name), badge))
        yield pages.table(
            _headers(lang, "fact", "points", "source", "date"),
            [
                (f.text, f.points or None, pages.link(label(lang, f.source), f.url), _day(f))
                for f in check.gaps + check.facts
            ],
        )
        if check.needs:
            headers = _headers(lang, "needed", "read_from", "unusable")
            yield pages.table(headers, need_rows(check, lang))
    if accounts := report.accounts:
        yield pages.heading(LABELS(lang, "amounts", name=accounts.name))
        amounts = [row.cells for row in accounts.amounts]
        yield pages.table(_headers(lang, "item", "amount", "source"), amounts)
    if not report.fictional:
        yield pages.paragraph(LABELS(lang, "credit"))
    if report.summary.draft:
        yield from _html_by_model(report)


def _html_by_model(report: Report) -> Iterator[Markup]:
    if said := _by_model(report):
        title, note, text = said
        yield pages.heading(title)
        yield pages.notice(note, "bad" if report.summary.draft else "neutral")
        yield from map(pages.paragraph, _paragraphs(text))


def need_rows(check: Check, lang: str) -> list[tuple[str, str, str]]:
    rows = []
    for need in check.needs:
        read = (f"{label(lang, r.source)} ({r.date or label(lang, 'no_date')})" for r in need.read)
        absent = label(lang, "not_given") if need.state == "not_given" else "–"
        rows.append((label(lang, need.name), "; ".join(read) or absent, " ".join(need.unusable)))
    return rows


def _day(fact: Fact) -> Markup:
    return Markup('<span style="white-space: nowrap">{}</span>').format(fact.date)


def _subtitle(report: Report) -> str:
    numbers = (("SIREN", report.supplier.siren), ("SIRET", report.supplier.siret))
    return " · ".join([*(f"{kind} {number}" for kind, number in numbers if number), report.date])


def _pair(lang: str, name: str, value: str) -> str:
    return LABELS(lang, "pair", name=label(lang, name), value=value)


def _headers(lang: str, *names: str) -> list[str]:
    return [label(lang, name) for name in names]


def _gaps(report: Report) -> list[str]:
    checks = report.checks.items()
    gaps = [_pair(report.lang, name, gap.text) for name, check in checks for gap in check.gaps]
    return gaps + [_pair(report.lang, "earlier_flag", flag.text) for flag in report.unchecked]


def _risk(report: Report) -> str:
    band = label(report.lang, report.risk.band)
    return LABELS(report.lang, "risk", score=report.risk.score, band=band)


def _scale(report: Report) -> str:
    lang, risk = report.lang, report.risk
    capped = " " + LABELS(lang, "capped", points=risk.points) if risk.points > risk.score else ""
    return LABELS(lang, "scale") + capped


def change_lines(report: Snapshot, lang: str, *, flags_only: bool = False) -> list[str]:
    changes, score = report.changes, report.risk.score
    assert changes is not None
    lines = []
    if changes.previous_score > score and (changes.unchecked or changes.not_read):
        fall = LABELS(lang, "incomparable", before=changes.previous_score, after=score)
        lines.append(_pair(lang, "score", fall))
    elif changes.previous_score != score:
        lines.append(_pair(lang, "score", f"{changes.previous_score} → {score}"))
    for name, change in [] if flags_only else changes.statuses.items():
        statuses = f"{label(lang, change.before)} → {label(lang, change.after)}"
        lines.append(_pair(lang, name, statuses))
    for title, facts in (
        ("added", changes.added),
        ("earlier_flag", report.unchecked),
        ("removed", changes.removed),
    ):
        told = (reworded(fact, lang) for fact in facts if fact.points or not flags_only)
        lines += [_pair(lang, title, fact.text) for fact in told]
    if not (flags_only and report.gaps):  # a portfolio shows the gaps beside
        lines += [_pair(lang, "unchecked", text) for text in changes.not_read]
    return lines or ([] if flags_only else [LABELS(lang, "no_change")])


def _authorship(report: Report) -> str:
    lang, summary = report.lang, report.summary
    said = LABELS(lang, "template" if summary.approved is None else "template_first")
    if summary.model_error:
        said += " " + LABELS(lang, "model_failed", error=summary.model_error)
    return said


def _by_model(report: Report) -> tuple[str, str, str] | None:
    """The title of a model's text, what the review made of it, and the text."""
    lang, summary = report.lang, report.summary
    if summary.approved:
        note = LABELS(lang, "approved", rounds=summary.rounds)
        return LABELS(lang, "by_model"), note, summary.text
    if summary.draft:
        objection = one_line(summary.critique or summary.model_error) or "-"
        return LABELS(lang, "annex"), LABELS(lang, "unapproved", critique=objection), summary.draft
    return None


def _paragraphs(prose: str) -> list[str]:
    found = (one_line(text, _LONGEST_TEXT) for text in re.split(r"\n\s*\n", prose))
    return [text for text in found if text]


def escape(text: str) -> str:
    """One line of text that Markdown shows as it is: no link, image, tag or heading."""
    text = re.sub(r"[\\`*_\[\]<>|&~#$]", r"\\\g<0>", one_line(text, _LONGEST_TEXT))
    return re.sub(r"^(\d*)([-+=]|[.)](?= ))(?!\d)", r"\1\\\2", text)


def _markdown_source(lang: str, fact: Fact) -> str:
    name = escape(label(lang, fact.source))
    linked = fact.url.startswith(("https://", "http://"))
    return f"[{name}]({quote(fact.url, safe=':/?=&%#')})" if linked else name


def _markdown_list(items: Iterable[str]) -> str:
    return "\n".join(f"- {escape(item)}" for item in items)


def _markdown_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in lines)


def _bar(points: int) -> str:
    filled = -(-min(points, 100) * _BAR // 100)
    return "█" * filled + "░" * (_BAR - filled)
