"""Moodle's GIFT format."""

import re
from collections.abc import Iterator
from decimal import Decimal

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.grading import ANYTHING_ELSE
from filrouge.apps.tutor.questions import (
    BLANK,
    MAX_CHARACTERS,
    TOO_LONG,
    Answer,
    Kind,
    Question,
    true_or_false,
)
from filrouge.apps.tutor.readers.markup import Markup, choice_of, prompt_of, read_html
from filrouge.apps.tutor.readers.parsed import Parsed, quoted
from filrouge.apps.tutor.readers.pictures import Pictures
from filrouge.apps.tutor.spelling import readings
from filrouge.kit.tables import Account

BAD_WEIGHT = "a weight must be from -100% to 100%", "un poids doit aller de -100 % à 100 %"

# While a question is cut up, each escaped character hides as a Unicode noncharacter.
_ESCAPED = "\\~=#{}:n"
_HIDDEN = {character: chr(0xFDD0 + index) for index, character in enumerate(_ESCAPED)}
_REVEAL = {ord(hidden): "\n" if c == "n" else c for c, hidden in _HIDDEN.items()}

_FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
_WEIGHT = re.compile(r"\s*%(-?\d+(?:[.,]\d+)?)%")
_LEVEL_TAG = re.compile(r"\[tag:(?:level|niveau)[ :_-]?(\d)\]", re.IGNORECASE)
_TRUTHS = {"T": True, "TRUE": True, "F": False, "FALSE": False}


def read_gift(text: str, account: Account | None = None) -> Parsed:
    parsed = Parsed(account or Account(""))
    category = ""
    for line, source, comments in _blocks(text):
        if source.startswith("$CATEGORY:"):
            category = category_name(source.removeprefix("$CATEGORY:"))
            continue
        with parsed.at(line):
            parsed.add(_question(source, category, comments, parsed.pictures), line)
    return parsed


def _blocks(text: str) -> Iterator[tuple[int, str, str]]:
    """Each run of lines between blank ones: its first line's number, its text, its comments."""
    start, lines, comments, above = 0, list[str](), list[str](), list[str]()
    for number, line in enumerate([*text.split("\n"), ""], 1):
        bare = line.strip()
        if bare.startswith("//"):
            above.append(bare)
            continue
        if lines and (not bare or _starts_anew(lines[-1].lstrip(), bare)):
            yield start, "\n".join(lines).strip(), " ".join(comments)
            lines, comments = [], []
        if bare:
            start = start if lines else number
            lines.append(line.rstrip())
            comments += above
        above = []


def _starts_anew(previous: str, line: str) -> bool:
    """People leave out the blank line before a title, or around a category."""
    if previous.startswith("$CATEGORY:") or line.startswith("$CATEGORY:"):
        return True
    return previous.endswith("}") and line.startswith("::")


def category_name(path: str) -> str:
    """The last part of "$course$/top/Python/Loops". A doubled slash is a slash."""
    name = re.split("(?<!/)/(?!/)", path.strip().rstrip("/"))[-1].replace("//", "/").strip()
    automatic = re.match(r"top$|\$\w+\$$|Default for |Défaut pour ", name)
    return "" if automatic else name


def _question(source: str, category: str, comments: str, pictures: Pictures) -> Question:
    if len(re.sub(r";base64,[^\"' >]*", "", source)) > 10 * MAX_CHARACTERS:
        raise Faulty(*TOO_LONG)
    source = re.sub(r"\\([\\~=#{}:n])", lambda match: _HIDDEN[match[1]], source)
    title = ""
    if titled := re.match("::(.*?)::", source, re.DOTALL):
        title, source = titled[1].translate(_REVEAL).strip(), source[titled.end() :]
    before, body, after = _around_braces(source)
    marked = _FORMAT.match(before)
    html = marked[1] == "html" if marked else bool(re.search(r"<img [^<>]*src", before))
    body, _, explanation = body.partition("####")
    kind, answers = _answers(body.strip(), html)
    level = _LEVEL_TAG.search(comments)
    identifier = re.search(r"\[id:([^\]]{1,100})\]", comments)
    prompt = _markup(before + BLANK + after if _text(after, html) else before + after, html)
    return Question(
        kind=kind,
        prompt=prompt_of(prompt),
        pictures=pictures.take(prompt.pictures),
        answers=answers,
        explanation=_text(explanation, html),
        notion=category,
        level=int(level[1]) if level else None,
        name=identifier[1] if identifier else title,
        shuffle=kind in ("choice", "multiple"),
    )


def _around_braces(source: str) -> tuple[str, str, str]:
    braces = "".join(re.findall("[{}]", source))
    if not braces:
        raise Faulty(
            "there are no answers in braces: a description is not a question",
            "aucune réponse entre accolades : une description n’est pas une question",
        )
    if braces == "{":
        raise Faulty(
            "the closing } is missing, or a blank line comes before it",
            "l’accolade } est absente, ou une ligne vide la précède",
        )
    if braces == "}":
        raise Faulty(
            "the opening { is missing, or a blank line comes after it",
            "l’accolade { est absente, ou une ligne vide la suit",
        )
    if braces != "{}":
        raise Faulty(
            "there are too many braces: put a blank line between questions, "
            r"and write \{ and \} for braces in the text",
            "il y a trop d’accolades : séparez les questions par une ligne vide, "
            r"et écrivez \{ et \} dans le texte",
        )
    before, body, after = re.split("[{}]", source)
    return before, body, after


def _answers(body: str, html: bool) -> tuple[Kind, tuple[Answer, ...]]:
    if not body:
        raise Faulty(
            "an essay question has no answer to grade against",
            "une composition n’a pas de réponse à laquelle se comparer",
        )
    if body.startswith("#"):
        numbers = ((text, credit, _text(note, html)) for text, credit, note in _entries(body[1:]))
        return "number", tuple(number_answer(*each) for each in numbers)
    verdict, if_wrong, if_right = [*body.split("#", 2), "", ""][:3]
    if (truth := _TRUTHS.get(verdict.strip().upper())) is not None:
        return "truefalse", true_or_false(truth, _text(if_right, html), _text(if_wrong, html))
    entries = _entries(body)
    if "~" not in body and len(entries) > 1 and any("->" in text for text, _, _ in entries):
        return "matching", tuple(_pair(text, html) for text, _, _ in entries)
    # A typed answer is never HTML, whatever the question is written in.
    answers = tuple(
        Answer(
            text=choice_of(_markup(text, html and "~" in body)),
            credit=credit,
            feedback=_text(note, html),
        )
        for text, credit, note in entries
    )
    if "~" not in body:
        return "short", answers
    return ("choice" if any(each.credit >= 1 for each in answers) else "multiple"), answers


def _entries(body: str) -> list[tuple[str, float, str]]:
    """The text, credit and feedback of each answer."""
    first, *rest = re.split("([=~])", body)
    if first.strip() and rest:
        raise Faulty(
            f"the answer {quoted(first.strip())} must start with = or ~",
            f"la réponse {quoted(first.strip())} doit commencer par = ou ~",
        )
    entries = []
    for mark, entry in list(zip(rest[::2], rest[1::2], strict=True)) or [("=", first)]:
        credit = float(mark == "=")
        if weight := _WEIGHT.match(entry):
            credit, entry = float(weight[1].replace(",", ".")) / 100, entry[weight.end() :]
        if abs(credit) > 1:
            raise Faulty(*BAD_WEIGHT)
        text, _, feedback = entry.partition("#")
        entries.append((text.strip(), credit, feedback))
    return entries


def number_answer(text: str, credit: float, feedback: str) -> Answer:
    """From "3.14:0.01" or "1..2"."""
    if text in ("", ANYTHING_ELSE) and credit < 1:
        return Answer(text=ANYTHING_ELSE, credit=credit, feedback=feedback)
    if ".." in text:
        low, high = sorted(map(decimal, text.split("..", 1)))
        shown = f"{low} – {high}"
    else:
        middle, _, margin = text.partition(":")
        value, tolerance = decimal(middle), abs(decimal(margin.strip() or "0"))
        low, high = value - tolerance, value + tolerance
        shown = f"{value} ± {tolerance}" if tolerance else str(value)
    return Answer(text=shown, credit=credit, feedback=feedback, low=str(low), high=str(high))


def decimal(text: str) -> Decimal:
    values = readings(text)
    shown = quoted(text.translate(_REVEAL).strip())
    if not values:
        raise Faulty(f"{shown} is not a number", f"{shown} n’est pas un nombre")
    if len(values) > 1:
        raise Faulty(
            f"{shown} is ambiguous: write it with no comma",
            f"{shown} est ambigu : écrivez-le sans virgule",
        )
    return values[0]


def _pair(text: str, html: bool) -> Answer:
    item, _, match = text.partition("->")
    if not match.strip():
        raise Faulty(
            f"{quoted(text.translate(_REVEAL))} is not a pair such as a -> b",
            f"{quoted(text.translate(_REVEAL))} n’est pas une paire telle que a -> b",
        )
    return Answer(text=choice_of(_markup(item, html)), match=_text(match, False))


def _text(source: str, html: bool) -> str:
    return _markup(source, html).text


def _markup(source: str, html: bool) -> Markup:
    if marked := _FORMAT.match(source):
        html, source = marked[1] == "html", source[marked.end() :]
    text = source.translate(_REVEAL)
    return read_html(text) if html else Markup(text.strip())
