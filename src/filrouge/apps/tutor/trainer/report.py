"""The trainer's report: levels, the notions most missed, who is overdue, and suspect questions."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from filrouge import Store
from filrouge.apps.tutor import bank, rules
from filrouge.apps.tutor.bundled import notion_name
from filrouge.apps.tutor.placement import LEVELS
from filrouge.apps.tutor.rules import Progress
from filrouge.apps.tutor.state import PROGRESS, stored_progress
from filrouge.apps.tutor.trainer import editing
from filrouge.kit import pages
from filrouge.kit.texts import Language, Texts

MOST_MISSED = 20
MOST_SUSPECTS = 200
DELIMITERS = {"en": ",", "fr": ";"}  # as each language's spreadsheets expect

Line = dict[str, Any]
Report = dict[str, list[Line]]

COLUMNS = {
    "levels": ["learner", "theme", "level", "placed", "right", "wrong", "to_review", "last_answer"],
    "most_missed": ["theme", "notion", "misses", "learners"],
    "overdue": ["learner", "theme", "due", "days_late"],
    "suspect": ["theme", "question", "answer", "misses", "learners", "given"],
}
TEXTS = Texts(
    title=("Training report", "Rapport de formation"),
    empty=("Nobody has answered a question yet.", "Personne n'a encore répondu à une question."),
    none=("None.", "Néant."),
    levels=("Levels", "Niveaux"),
    most_missed=("Notions most missed", "Notions les plus manquées"),
    overdue=("Overdue reviews", "Révisions en retard"),
    suspect=("Questions that nearly everyone misses", "Questions que presque tous manquent"),
    question=("Question", "Question"),
    answer=("The bank's answer", "Réponse de la banque"),
    given=("Most often given", "Réponse la plus donnée"),
    learner=("Learner", "Apprenant"),
    theme=("Theme", "Thème"),
    level=("Level", "Niveau"),
    placed=("Placed", "Positionné"),
    right=("Right", "Justes"),
    wrong=("Wrong", "Fausses"),
    to_review=("To review", "À revoir"),
    last_answer=("Last answer", "Dernière réponse"),
    notion=("Notion", "Notion"),
    misses=("Misses", "Erreurs"),
    learners=("Learners", "Apprenants"),
    due=("Notions due", "Notions dues"),
    days_late=("Days late", "Jours de retard"),
    yes=("yes", "oui"),
    no=("no", "non"),
    spread=("{theme}: learners at each level", "{theme} : apprenants par niveau"),
)


async def gather(store: Store, app_name: str, theme: str | None, lang: Language) -> Report:
    """The report on one theme, or on all."""
    only = await bank.open_theme(store, theme) if theme else None
    stored = await store.users_with_key(app_name=app_name, key=PROGRESS.name)
    learners = {
        user: {name: p for name, p in stored_progress(user, value).items() if only in (None, name)}
        for user, value in stored.items()
    }
    found = await editing.browse(store, app_name, only, lang, only="suspect", limit=MOST_SUSPECTS)
    suspects = [
        {
            "theme": each["theme"],
            "question": f"{each['prompt']}\n{each['code']}".strip(),
            "answer": each["expected"],
            "misses": each["missed"],
            "learners": each["learners"],
            "given": each["given"],
        }
        for each in found["questions"]
    ]
    return build(learners, rules.now(), lang) | {"suspect": suspects}


def build(learners: Mapping[str, Mapping[str, Progress]], when: datetime, lang: Language) -> Report:
    """`learners` maps each learner to their progress by theme."""
    levels, overdue = list[Line](), list[Line]()
    misses, missers = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for learner, themes in sorted(learners.items()):
        for theme, progress in sorted(themes.items()):
            who = {"learner": learner, "theme": theme}
            last = progress.last_answer.date().isoformat() if progress.last_answer else None
            counts = progress.summary() | {"to_review": len(progress.review)}
            levels.append(who | counts | {"placed": progress.placed, "last_answer": last})
            if due := progress.due(when):
                late = when - progress.review[due[0]].due
                overdue.append(who | {"due": len(due), "days_late": late.days})
            for notion, review in progress.review.items():
                misses[theme, notion] += review.misses
                missers[theme, notion] += 1
    worst = sorted(misses, key=lambda key: (-misses[key], -missers[key], key))[:MOST_MISSED]
    return {
        "levels": levels,
        "most_missed": [
            {"theme": key[0], "notion": notion_name(*key, lang)}
            | {"misses": misses[key], "learners": missers[key]}
            for key in worst
        ],
        "overdue": sorted(overdue, key=lambda line: -line["days_late"]),
    }


def section(report: Report, name: str, lang: Language) -> tuple[list[str], list[list[Any]]]:
    """One section's headers and rows, for people."""
    columns = COLUMNS[name]
    rows = [[_cell(line[column], lang) for column in columns] for line in report[name]]
    return [TEXTS(lang, column) for column in columns], rows


def csv_rows(report: Report) -> list[list[Any]]:
    """All sections as one table, which a spreadsheet can filter on its first column."""
    columns = list(dict.fromkeys(column for each in COLUMNS.values() for column in each))
    lines = [(name, line) for name in COLUMNS for line in report[name]]
    rows = [[name, *(_cell(line.get(column), "en") for column in columns)] for name, line in lines]
    return [["section", *columns], *rows]


def html(report: Report, when: datetime, lang: Language) -> str:
    spread = Counter((line["theme"], line["level"]) for line in report["levels"])
    level_charts = [
        pages.bar_chart(
            [(f"{TEXTS(lang, 'level')} {level}", spread[theme, level]) for level in LEVELS],
            title=TEXTS(lang, "spread", theme=theme),
        )
        for theme in sorted({theme for theme, _ in spread})
    ]
    missed = [(f"{m['notion']} ({m['theme']})", m["misses"]) for m in report["most_missed"]]
    charts = {
        "levels": level_charts,
        "most_missed": [pages.bar_chart(missed[:10], title=TEXTS(lang, "misses"), tone="warning")],
    }
    blocks = []
    for name in COLUMNS:
        blocks.append(pages.heading(TEXTS(lang, name)))
        if report[name]:
            blocks += [*charts.get(name, ()), pages.table(*section(report, name, lang))]
        else:
            blocks.append(pages.paragraph(TEXTS(lang, "empty" if name == "levels" else "none")))
    subtitle = f"{when:%Y-%m-%d %H:%M} UTC"
    return pages.render_page(TEXTS(lang, "title"), blocks, lang=lang, subtitle=subtitle)


def _cell(value: object, lang: Language) -> object:
    return TEXTS(lang, "yes" if value else "no") if isinstance(value, bool) else value
