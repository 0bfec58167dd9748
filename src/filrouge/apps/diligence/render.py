"""A report as Markdown and as one printable page. Both take their sentences from here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from markupsafe import Markup

from filrouge.apps.diligence.facts import Fact, one_line
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.apps.diligence.report import Report
from filrouge.apps.diligence.scoring import Check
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
    yield f"## {_risk(report)}"
    yield _scale(report)
    rows = [(f"**{label(lang, 'score')}**", label(lang, report.risk.band), report.risk.score)]
    for name, check in report.checks.items():
        rows.append((escape(label(lang, name)), status_label(lang, check), check.points))
    headers = [*_headers(lang, "check", "status", "points"), "0–100"]
    yield _markdown_table(headers, [(*row, _bar(row[2])) for row in rows])
    if report.changes:
        yield "## " + LABELS(lang, "changes", day=report.changes.since)
        yield _markdown_list(_changes(report))
    yield f"## {LABELS(lang, 'summary')}"
    emphasis = "**" if report.summary.approved is False else "*"
    yield emphasis + escape(_authorship(report)) + emphasis
    yield from map(escape, _paragraphs(report))
    for name, check in report.checks.items():
        yield "## " + escape(_pair(lang, name, status_label(lang, check)))
        yield _markdown_table(
            _headers(lang, "fact", "points", "source", "date"),
            [
                (escape(f.text), f.points or "", _markdown_source(lang, f), escape(f.date))
                for f in check.gaps + check.facts
            ],
        )
    if not report.fictional:
        yield LABELS(lang, "credit")


def _html_blocks(report: Report) -> Iterator[Markup]:
    lang, risk = report.lang, report.risk
    if report.fictional:
        yield pages.notice(LABELS(lang, "fictional"), "neutral")
    if risk.not_checked:
        yield pages.heading(LABELS(lang, "gaps_title"))
        yield pages.notice(LABELS(lang, "gaps_lead"))
        yield pages.bullets(_gaps(report))
    yield pages.heading(_risk(report))
    yield pages.paragraph(_scale(report))
    bars = [(label(lang, name), check.points) for name, check in report.checks.items()]
    tone = "warning" if risk.not_checked and risk.band == "low" else _TONES[risk.band]
    bars.insert(0, (label(lang, "score"), risk.score))
    yield pages.bar_chart(bars, title=LABELS(lang, "chart"), maximum=100, tone=tone)
    if report.changes:
        yield pages.heading(LABELS(lang, "changes", day=report.changes.since))
        yield pages.bullets(_changes(report))
    yield pages.heading(LABELS(lang, "summary"))
    yield pages.notice(
        _authorship(report), "bad" if report.summary.approved is False else "neutral"
    )
    yield from map(pages.paragraph, _paragraphs(report))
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
    if not report.fictional:
        yield pages.paragraph(LABELS(lang, "credit"))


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
    return [_pair(report.lang, name, gap.text) for name, check in checks for gap in check.gaps]


def _risk(report: Report) -> str:
    band = label(report.lang, report.risk.band)
    return LABELS(report.lang, "risk", score=report.risk.score, band=band)


def _scale(report: Report) -> str:
    lang, risk = report.lang, report.risk
    capped = " " + LABELS(lang, "capped", points=risk.points) if risk.points > risk.score else ""
    return LABELS(lang, "scale") + capped


def _changes(report: Report) -> list[str]:
    lang, changes = report.lang, report.changes
    assert changes is not None
    lines = []
    if changes.previous_score != report.risk.score:
        lines.append(_pair(lang, "score", f"{changes.previous_score} → {report.risk.score}"))
    for name, change in changes.statuses.items():
        statuses = f"{label(lang, change.before)} → {label(lang, change.after)}"
        lines.append(_pair(lang, name, statuses))
    lines += [_pair(lang, "added", fact.text) for fact in changes.added]
    lines += [_pair(lang, "removed", fact.text) for fact in changes.removed]
    return lines or [LABELS(lang, "no_change")]


def _authorship(report: Report) -> str:
    lang, summary = report.lang, report.summary
    if summary.origin == "template":
        said = LABELS(lang, "template")
    elif summary.approved:
        said = LABELS(lang, "approved", rounds=summary.rounds)
    else:
        said = LABELS(lang, "unapproved", critique=one_line(summary.critique) or "-")
    if summary.model_error:
        said += " " + LABELS(lang, "model_failed", error=summary.model_error)
    return said


def _paragraphs(report: Report) -> list[str]:
    found = (one_line(text, _LONGEST_TEXT) for text in re.split(r"\n\s*\n", report.summary.text))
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
