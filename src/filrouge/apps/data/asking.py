"""What a question names, against which a model's calls are checked: a small one half reads it."""

import re
from typing import Any

from google.adk.agents.callback_context import CallbackContext

from filrouge.apps.data.datasets import DATASETS, Dataset
from filrouge.apps.data.sandbox import RESERVED
from filrouge.kit import texts
from filrouge.kit.tables import fold

_CHART = re.compile(r"\b(charts?|plots?|graphs?|graphiques?|histogram\w*|diagrammes?|courbes?)\b")
_EVERY_COLUMN = re.compile(r"(?i)select\s+(\w+\.)?\*|^\s*(from|summarize|describe)\b")
_ALIAS = re.compile(r'(?i)\bas\s+(\w+|"[^"]*")')
_KINDS = {"bar": r"\bbar(s|res?)?\b", "histogram": "histogram", "scatter": "scatter|nuage"}
_STATISTICS = {
    r"\bm[eé]diane?s?\b": "m[eé]dian|percentile|quantile",
    r"\b(averages?|moyen(ne)?s?)\b": "avg|average|mean|moyen|/",
}
_UNIT = re.compile(r"\s*\([^()]*\)$")
_SQL = RESERVED | {"date", "time", "timestamp", "interval", "text", "range", "first", "last"}
_SQL |= {"year", "quarter", "month", "week", "day", "hour", "minute", "second"}
_NUMBERS = ("integer", "number")


def _words(text: str) -> str:
    """Folded and singular, each between spaces."""
    words = re.findall(r"[^\W_]+", texts.fold(text))
    return f" {' '.join(word.removesuffix('s') for word in words)} "


def _question(context: CallbackContext) -> str:
    parts = (context.user_content and context.user_content.parts) or ()
    return " ".join(part.text or "" for part in parts)


def wants_a_chart(context: CallbackContext) -> bool:
    return bool(_CHART.search(texts.fold(_question(context))))


def _columns(context: CallbackContext) -> dict[str, str]:
    return {n: kind for each in DATASETS.get(context).values() for n, kind in each.columns.items()}


def named_columns(context: CallbackContext) -> dict[str, str]:
    """The columns that the question names, with their types. "Montant" names `Montant HT`."""
    asked = set(_words(_question(context)).split())
    columns = _columns(context)
    telling = {n: {w for w in _words(_UNIT.sub("", n)).split() if len(w) > 2} for n in columns}
    named = [words for words in telling.values() if words and words <= asked]
    # "Unit price" does not name `price` too, and "dose" names neither `dose A` nor `dose B`.
    alone = [words for words in named if sum(words <= other for other in named) == 1]
    return {name: kind for name, kind in columns.items() if telling[name] in alone}


def complete_call(context: CallbackContext, tool: str, args: dict[str, Any]) -> None:
    """Mend the slips of a model's call that have only one meaning."""
    if sql := args.get("sql"):
        args["sql"] = _with_true_names(str(sql), list(DATASETS.get(context).values()))
    if tool == "plot":
        _complete_plot(context, args)


def _complete_plot(context: CallbackContext, args: dict[str, Any]) -> None:
    question, sql = texts.fold(_question(context)), args.get("sql") or ""
    kinds = [kind for kind, words in _KINDS.items() if re.search(words, question)]
    if not args.get("kind") and len(kinds) == 1:
        (args["kind"],) = kinds
    at_hand = named = named_columns(context)
    if sql:
        at_hand = {n: kind for n, kind in _columns(context).items() if _words(n) in _words(sql)}
    is_bar = args.get("kind") == "bar"
    places = [name for name, kind in at_hand.items() if not (is_bar and kind in _NUMBERS)]
    if not args.get("x") and len(places) == 1:
        (args["x"],) = places
    # Bars with no `y` count rows, which is wrong for a named measure and for grouped rows.
    measures = [name for name in named if at_hand.get(name) in _NUMBERS]
    if re.search(r"(?i)\bgroup\s+by\b", sql):
        measures = [alias.strip('"') for alias in _ALIAS.findall(sql)]
    measures = [name for name in measures if fold(name) != fold(str(args.get("x")))]
    if is_bar and not args.get("y") and len(measures) == 1:
        (args["y"],) = measures


def _with_true_names(sql: str, datasets: list[Dataset]) -> str:
    """`sum(Montant HT)` as `sum("Montant HT")`, and `Quantite` as `"Quantité"`."""
    columns = [name for dataset in datasets for name in dataset.columns]
    taken = {name.lower() for name in columns} | {dataset.table for dataset in datasets} | _SQL
    taken |= {alias.lower() for alias in _ALIAS.findall(sql)}
    meant: dict[str, list[str]] = {}
    for name in dict.fromkeys(columns):
        short = _UNIT.sub("", name)
        plain, is_words = texts.fold(short), re.fullmatch(r"[^\W\d]\w*( \w+)*", short)
        forms = {name.lower(), short.lower(), plain, plain.replace(" ", "_")}
        for written in forms if is_words else ():
            if written in sql.lower() and written.split()[0] not in taken:
                meant.setdefault(written, []).append(name)
    sure = sorted((each for each in meant if len(meant[each]) == 1), key=len, reverse=True)
    if not sure:
        return sql
    names = "|".join(map(re.escape, sure))
    pattern = re.compile(rf"""'[^']*'|"[^"]*"|\b({names})(?!\w|\s*\()""", re.IGNORECASE)

    def mended(found: re.Match[str]) -> str:
        known = meant.get((found[1] or "").lower())
        return f'"{known[0]}"' if known else found[0]

    return pattern.sub(mended, sql)


def overlooked(context: CallbackContext, results: list[dict[str, Any]]) -> list[str]:
    """The columns and statistics that the question names, and that no query or plot used."""
    used = [str(r.get(key) or "") for r in results for key in ("sql", "x", "y") if key in r]
    if not used or any(map(_EVERY_COLUMN.search, used)):
        return []
    written = _ALIAS.sub("", " ".join(used))
    missing = [name for name in named_columns(context) if fold(name) not in fold(written)]
    for asked, computed in _STATISTICS.items():
        word = re.search(asked, _question(context), re.IGNORECASE)
        if word and not re.search(computed, written, re.IGNORECASE):
            missing.append(word[0])
    return missing
