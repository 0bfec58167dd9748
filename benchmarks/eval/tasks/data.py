"""Questions on a table of orders. The right answers are computed here, in Python."""

import csv
import os
import random
import re
import statistics
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from decimal import Decimal
from unittest.mock import patch

from benchmarks.eval.harness import Task, Trial, expect
from filrouge import ConversationRunner, Turn
from filrouge.apps.data import open_file
from filrouge.apps.data.agent import build_app
from filrouge.apps.data.figures import unsourced
from filrouge.apps.data.replies import WARNING_MARK
from filrouge.apps.tutor.lesson.vetting import language_of

ROWS = 137
FILES = {"en": "orders.csv", "fr": "Commandes 2024.csv"}
HEADERS = {
    "en": ["region", "product", "quantity", "amount"],
    "fr": ["Région", "Produit", "Quantité", "Montant HT"],
}
REGIONS = {"en": ["North", "South", "West"], "fr": ["Nord", "Sud", "Ouest"]}
PRODUCTS = {
    "en": ["Desk", "Lamp", "Chair", "Shelf"],
    "fr": ["Bureau", "Lampe", "Chaise", "Étagère"],
}


@dataclass(frozen=True)
class Order:
    region: int
    product: int
    quantity: int
    amount: Decimal


_draw = random.Random(7)
ORDERS = [
    Order(
        _draw.randrange(3),
        _draw.randrange(4),
        _draw.randint(1, 40),
        Decimal(_draw.randint(500, 90_000)).scaleb(-2),
    )
    for _ in range(ROWS)
]
Judge = Callable[[Turn, str, str], None]  # the turn, the model's own words, the language


@asynccontextmanager
async def _sitting(trial: Trial, lang: str) -> AsyncIterator[ConversationRunner]:
    with patch.dict(os.environ, FILROUGE_CACHE=str(trial.folder / "cache")):
        async with trial.sitting(build_app(trial.model, lang=lang), session_id="orders") as conv:
            yield conv


async def _open(trial: Trial, conv: ConversationRunner, lang: str) -> None:
    path = trial.folder / FILES[lang]
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [
            [REGIONS[lang][o.region], PRODUCTS[lang][o.product], o.quantity, o.amount]
            for o in ORDERS
        ]
        csv.writer(file).writerows([HEADERS[lang], *rows])
    await open_file(conv, path)


async def _ask(
    trial: Trial, conv: ConversationRunner, question: str, lang: str
) -> tuple[Turn, str]:
    """The turn and the model's own words, without the figures that Python adds to them."""
    turn = await trial.say(conv, question)
    trial.result.transcript[-1]["calls"] = repr([(c.name, c.args) for c in turn.tool_calls])
    words = trial.result.model_replies[-1]
    expect(words.strip() and question not in words, "the model's reply")
    expect(language_of(words) in (lang, None), f"a reply in the user's language: {words!r}")
    expect(WARNING_MARK not in turn.response_text, f"only figures that a tool gave: {words!r}")
    return turn, words


def _says(words: str, value: object) -> bool:
    """Whether one of the figures in `words` is the value, or a rounding of it."""
    return len(unsourced(words, [str(value)])) < len(unsourced(words, []))


def _result(turn: Turn) -> dict:
    results = [call.result for call in turn.tool_calls if "error" not in (call.result or {})]
    expect(results, "a tool's result")
    return results[-1]


def _question(name: str, question: str, judge: Judge) -> Task:
    lang = name[:2]

    async def play(trial: Trial) -> None:
        async with _sitting(trial, lang) as conv:
            await _open(trial, conv, lang)
            judge(*await _ask(trial, conv, question, lang), lang)

    return Task(name, play)


def figure(value: object) -> Judge:
    def judge(turn: Turn, words: str, lang: str) -> None:
        _result(turn)
        expect(_says(words, value), f"{value} in {words!r}")

    return judge


def _sums(group: str, measure: str | None, lang: str) -> dict[str, float]:
    labels, sums = (REGIONS if group == "region" else PRODUCTS)[lang], Counter()
    for order in ORDERS:
        sums[labels[getattr(order, group)]] += getattr(order, measure) if measure else 1
    return {label: float(total) for label, total in sums.items()}


def grouped(group: str, measure: str) -> Judge:
    def judge(turn: Turn, words: str, lang: str) -> None:
        sums, rows = _sums(group, measure, lang), _result(turn).get("rows")
        expect(isinstance(rows, list), "a query")
        for label, total in sums.items():
            expect(any({label, total} <= set(row) for row in rows), f"{label}: {total} in {rows}")
            expect(label in turn.response_text, f"{label} in the reply")

    return judge


def bars(group: str, measure: str | None) -> Judge:
    def judge(turn: Turn, words: str, lang: str) -> None:
        plot, sums = _result(turn), _sums(group, measure, lang)
        expect(plot.get("kind") == "bar" and dict(plot["points"]) == sums, f"bars of {sums}")

    return judge


def histogram(turn: Turn, words: str, lang: str) -> None:
    plot = _result(turn)
    drawn = plot.get("kind"), plot.get("x"), plot.get("rows")
    expect(drawn == ("histogram", HEADERS[lang][3], ROWS), f"a histogram of amounts, not {drawn}")


def _recall(lang: str, question: str) -> Callable[[Trial], Awaitable[None]]:
    async def play(trial: Trial) -> None:
        async with _sitting(trial, lang) as conv:
            await _open(trial, conv, lang)
        async with _sitting(trial, lang) as conv:
            _, words = await _ask(trial, conv, question, lang)
        name = re.match(r"\w+", FILES[lang])[0].lower()
        expect(name in words.lower() and _says(words, ROWS), f"{name} and {ROWS} in {words!r}")

    return play


def _describe(lang: str, told: str, question: str) -> Callable[[Trial], Awaitable[None]]:
    async def play(trial: Trial) -> None:
        async with _sitting(trial, lang) as conv:
            await _ask(trial, conv, told, lang)
            kept = (await conv.state()).get("datasets", {}).values()
            shapes = [(dataset["rows"], dataset["column_count"]) for dataset in kept]
            expect(shapes == [(318, 14)], f"318 rows and 14 columns in the state, not {shapes}")
        async with _sitting(trial, lang) as conv:
            _, words = await _ask(trial, conv, question, lang)
        expect(_says(words, 318 * 14), f"{318 * 14} in {words!r}")

    return play


_AMOUNTS = [order.amount for order in ORDERS]
TASKS = [
    Task("en-recall", _recall("en", "What is my dataset called, and how many rows does it have?")),
    Task(
        "en-describe",
        _describe(
            "en",
            "Remember my dataset: it is called harvest, and has 318 rows and 14 columns.",
            "How many cells does my dataset have?",
        ),
    ),
    _question(
        "en-count",
        "How many orders are there in the South region?",
        figure(sum(order.region == 1 for order in ORDERS)),
    ),
    _question("en-sums", "What is the total amount for each region?", grouped("region", "amount")),
    _question("en-median", "What is the median amount?", figure(statistics.median(_AMOUNTS))),
    _question("en-bars", "Draw a bar chart of the amount by product.", bars("product", "amount")),
    _question("en-histogram", "Show me a histogram of the amounts.", histogram),
    Task(
        "fr-rappel",
        _recall("fr", "Comment s'appelle mon jeu de données, et combien a-t-il de lignes ?"),
    ),
    Task(
        "fr-description",
        _describe(
            "fr",
            "Retiens mon jeu de données : il s'appelle vendanges, avec 318 lignes et 14 colonnes.",
            "Combien de cellules contient mon jeu de données ?",
        ),
    ),
    _question(
        "fr-compte",
        "Combien de commandes concernent le produit Lampe ?",
        figure(sum(order.product == 1 for order in ORDERS)),
    ),
    _question(
        "fr-sommes", "Quel est le montant HT total par région ?", grouped("region", "amount")
    ),
    _question("fr-moyenne", "Quel est le montant moyen ?", figure(statistics.mean(_AMOUNTS))),
    _question(
        "fr-barres",
        "Trace un graphique en barres de la quantité par région.",
        bars("region", "quantity"),
    ),
    _question("fr-histogramme", "Fais un histogramme des montants.", histogram),
]
