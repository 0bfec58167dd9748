"""What a question names, against which a model's calls are checked: a small one half reads it."""

import re
from typing import Any

from google.adk.agents.callback_context import CallbackContext

from filrouge.apps.data.column_names import ALIAS, with_true_names, without_unit
from filrouge.apps.data.datasets import DATASETS
from filrouge.kit import texts
from filrouge.kit.requests import text_of
from filrouge.kit.tables import fold

_CHART = re.compile(r"\b(charts?|plots?|graphs?|graphiques?|histogram\w*|diagrammes?|courbes?)\b")
_EVERY_COLUMN = re.compile(r"(?i)select\s+(\w+\.)?\*|^\s*(from|summarize|describe)\b")
_KINDS = {"bar": r"\bbar(s|res?)?\b", "histogram": "histogram", "scatter": "scatter|nuage"}
_STATISTICS = {
    r"\bm[eé]diane?s?\b": "m[eé]dian|percentile|quantile",
    r"\b(averages?|moyen(ne)?s?)\b": "avg|average|mean|moyen|/",
}
_NUMBERS = ("integer", "number")


def _words(text: str) -> str:
    """Folded and singular, each between spaces."""
    words = re.findall(r"[^\W_]+", texts.fold(text))
    return f" {' '.join(word.removesuffix('s') for word in words)} "


def wants_a_chart(context: CallbackContext) -> bool:
    return bool(_CHART.search(texts.fold(text_of(context.user_content))))


def _columns(context: CallbackContext) -> dict[str, str]:
    return {n: kind for each in DATASETS.get(context).values() for n, kind in each.columns.items()}


def named_columns(context: CallbackContext) -> dict[str, str]:
    """The columns that the question names, with their types. "Montant" names `Montant HT`."""
    asked = set(_words(text_of(context.user_content)).split())
    columns = _columns(context)
    telling = {n: {w for w in _words(without_unit(n)).split() if len(w) > 2} for n in columns}
    named = [words for words in telling.values() if words and words <= asked]
    # "Unit price" does not name `price` too, and "dose" names neither `dose A` nor `dose B`.
    alone = [words for words in named if sum(words <= other for other in named) == 1]
    return {name: kind for name, kind in columns.items() if telling[name] in alone}


def complete_call(context: CallbackContext, tool: str, args: dict[str, Any]) -> None:
    """Mend the slips of a model's call that have only one meaning."""
    if sql := args.get("sql"):
        args["sql"] = with_true_names(str(sql), list(DATASETS.get(context).values()))
    if tool == "plot":
        _complete_plot(context, args)


def _complete_plot(context: CallbackContext, args: dict[str, Any]) -> None:
    question, sql = texts.fold(text_of(context.user_content)), args.get("sql") or ""
    kinds = [kind for kind, words in _KINDS.items() if re.search(words, question)]
    if not args.get("kind") and len(kinds) == 1:
        (args["kind"],) = kinds
    at_hand = named = named_columns(context)
    if sql:
        written = _words(sql)
        at_hand = {n: kind for n, kind in _columns(context).items() if _words(n) in written}
    is_bar = args.get("kind") == "bar"
    places = [name for name, kind in at_hand.items() if not (is_bar and kind in _NUMBERS)]
    if not args.get("x") and len(places) == 1:
        (args["x"],) = places
    # Bars with no `y` count rows, which is wrong for a named measure and for grouped rows.
    measures = [name for name in named if at_hand.get(name) in _NUMBERS]
    if re.search(r"(?i)\bgroup\s+by\b", sql):
        measures = [alias.strip('"') for alias in ALIAS.findall(sql)]
    measures = [name for name in measures if fold(name) != fold(str(args.get("x")))]
    if is_bar and not args.get("y") and len(measures) == 1:
        (args["y"],) = measures


def overlooked(context: CallbackContext, results: list[dict[str, Any]]) -> list[str]:
    """The columns and statistics that the question names, and that no query or plot used."""
    used = [str(r.get(key) or "") for r in results for key in ("sql", "x", "y") if key in r]
    if not used or any(map(_EVERY_COLUMN.search, used)):
        return []
    written = ALIAS.sub("", " ".join(used))
    folded = fold(written)
    missing = [name for name in named_columns(context) if fold(name) not in folded]
    for asked, computed in _STATISTICS.items():
        word = re.search(asked, text_of(context.user_content), re.IGNORECASE)
        if word and not re.search(computed, written, re.IGNORECASE):
            missing.append(word[0])
    return missing
