"""What a question names, against which a model's calls are checked: a small one half reads it."""

import re
from typing import Any

from google.adk.agents.callback_context import CallbackContext

from filrouge import folding
from filrouge.apps.data.datasets import DATASETS, Dataset
from filrouge.apps.data.sandbox import RESERVED
from filrouge.kit.tables import fold

_CHART = re.compile(r"\b(charts?|plots?|graphs?|graphiques?|histogram\w*|diagrammes?|courbes?)\b")
_EVERY_COLUMN = re.compile(r"(?i)select\s+(\w+\.)?\*|^\s*(from|summarize|describe)\b")
_ALIAS = re.compile(r'(?i)\bas\s+(\w+|"[^"]*")')
_NUMBERS = ("integer", "number")


def _words(text: str) -> str:
    """Folded and singular, each between spaces."""
    words = re.findall(r"[^\W_]+", folding.fold(text))
    return f" {' '.join(word.removesuffix('s') for word in words)} "


def _question(context: CallbackContext) -> str:
    parts = (context.user_content and context.user_content.parts) or ()
    return " ".join(part.text or "" for part in parts)


def wants_a_chart(context: CallbackContext) -> bool:
    return bool(_CHART.search(folding.fold(_question(context))))


def named_columns(context: CallbackContext) -> dict[str, str]:
    """The columns that the question names, with their types. "Montant" names `Montant HT`."""
    asked = set(_words(_question(context)).split())
    columns = {n: k for each in DATASETS.get(context).values() for n, k in each.columns.items()}
    telling = {name: {w for w in _words(name).split() if len(w) > 2} for name in columns}
    named = [words for words in telling.values() if words and words <= asked]
    # "Unit price" does not name `price` too, and "dose" names neither `dose A` nor `dose B`.
    alone = [words for words in named if sum(words <= other for other in named) == 1]
    return {name: kind for name, kind in columns.items() if telling[name] in alone}


def complete_call(context: CallbackContext, tool: str, args: dict[str, Any]) -> None:
    """Mend the slips of a model's call that have only one meaning."""
    datasets, columns = list(DATASETS.get(context).values()), named_columns(context)
    if isinstance(sql := args.get("sql"), str) and sql:
        args["sql"] = _with_true_names(sql, datasets)
        every = {name: kind for each in datasets for name, kind in each.columns.items()}
        selected = {name: kind for name, kind in every.items() if _words(name) in _words(sql)}
    else:
        selected = columns
    if tool != "plot":
        return
    is_bar = args.get("kind") == "bar"
    places = [name for name, kind in selected.items() if not (is_bar and kind in _NUMBERS)]
    if not args.get("x") and len(places) == 1:
        (args["x"],) = places
    # Bars with no `y` count rows, but the question may name what to measure.
    measures = [name for name in columns if selected.get(name) in _NUMBERS]
    measures = [name for name in measures if fold(name) != fold(str(args.get("x")))]
    if is_bar and not args.get("y") and len(measures) == 1:
        (args["y"],) = measures


def _with_true_names(sql: str, datasets: list[Dataset]) -> str:
    """`sum(Montant HT)` as `sum("Montant HT")`, and `Quantite` as `"Quantité"`."""
    columns = [name for dataset in datasets for name in dataset.columns]
    taken = {name.lower() for name in columns} | {dataset.table for dataset in datasets} | RESERVED
    meant: dict[str, list[str]] = {}
    for name in dict.fromkeys(columns):
        plain = folding.fold(name)
        is_words = re.fullmatch(r"[^\W\d]\w*( \w+)*", name)
        for written in {name.lower(), plain, plain.replace(" ", "_")} if is_words else ():
            if written.split()[0] not in taken:
                meant.setdefault(written, []).append(name)
    sure = sorted((each for each in meant if len(meant[each]) == 1), key=len, reverse=True)
    if not sure:
        return sql
    names = "|".join(map(re.escape, sure))
    pattern = re.compile(rf"""'[^']*'|"[^"]*"|\b({names})\b(?!\s*\()""", re.IGNORECASE)

    def mended(found: re.Match[str]) -> str:
        known = meant.get((found[1] or "").lower())
        return f'"{known[0]}"' if known else found[0]

    return pattern.sub(mended, sql)


def unused_columns(context: CallbackContext, results: list[dict[str, Any]]) -> list[str]:
    """Those that the question names, and that none of the turn's queries and plots used."""
    used = [str(r.get(key) or "") for r in results for key in ("sql", "x", "y") if key in r]
    if not used or any(map(_EVERY_COLUMN.search, used)):
        return []
    written = fold(_ALIAS.sub("", " ".join(used)))
    return [name for name in named_columns(context) if fold(name) not in written]
