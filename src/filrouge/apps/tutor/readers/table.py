"""Questions or words in a CSV file or a workbook, such as Kahoot's template."""

import re
from contextlib import suppress
from pathlib import Path

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.questions import Answer, Kind, Question, true_or_false
from filrouge.apps.tutor.readers import headerless
from filrouge.apps.tutor.readers.choices import BAR, READINGS, Entry, lists_in, reading_of, split
from filrouge.apps.tutor.readers.columns import CHOICES, COLUMNS, LABELS, WRONG, find_columns
from filrouge.apps.tutor.readers.parsed import Parsed, quoted
from filrouge.apps.tutor.spelling import readings
from filrouge.kit.tables import BadCell, Choice, Table, TableOptions, fold, is_missing, read_table
from filrouge.kit.tables.messages import listed

Cells = dict[str, str]

_LEVEL_NAMES = {
    1: "beginner debutant veryeasy tresfacile a1",
    2: "easy facile a2",
    3: "medium moyen intermediate intermediaire b1",
    4: "hard difficile advanced avance b2",
    5: "expert veryhard tresdifficile c1 c2",
}
_TRUTHS = {"true": True, "vrai": True, "false": False, "faux": False}
_ANSWER_IS = Choice("answer_is", ("The answer is", "La réponse est"), READINGS)


def read_question_table(path: Path, options: TableOptions, answer_is: str | None = None) -> Parsed:
    table = read_table(path, options, columns=COLUMNS, skip_faulty=True, labels=LABELS)
    found = find_columns(table, options)
    has_header = "answer" in found or (table.rows and {"question", "word"} & set(found))
    if not has_header and (cards := headerless.read_cards(path, options, table)):
        table, found = cards, dict(cards.columns)
    account, parsed = table.account, Parsed(table.account)
    account.choices.append(_ANSWER_IS)
    _require(table, found)
    rows = [(row, {field: row[at] for field, at in found.items()}) for row in table.rows]
    entries = {row.line: entry for row, cells in rows if (entry := _entry(row.line, cells))}
    reading = answer_is or reading_of(
        list(entries.values()), table.header[found["answer"]], account
    )
    if not answer_is and not {"choices", "distractors", *CHOICES, *WRONG} & set(found):
        _refuse_lost_choices(table, found)
    if entries and reading != "text":
        english, french = READINGS[reading]
        account.notice(
            f"The answer is read as {english}.",
            f"La réponse est lue comme {french}.",
            "--answer-is",
        )
    for row, cells in rows:
        if not any(text for field, text in cells.items() if field != "id"):
            account.skip("empty", row.line)  # a template numbers its rows
            continue
        # Outside `at`: an ambiguous number is the whole file's problem, not this row's.
        if _is_number(cells["answer"]) and row.line not in entries and not _wrong_ones(cells):
            with suppress(BadCell):
                cells["answer"] = format(table.number(row, found["answer"]), "f")
        with parsed.at(row.line):
            entry = entries.get(row.line)
            picked = entry.picked(reading, forced=bool(answer_is)) if entry else None
            parsed.add(_question(cells, picked), row.line)
    parsed.skipped += [{"line": fault.line, "reason": fault.reason} for fault in table.faults]
    parsed.skipped.sort(key=lambda skipped: skipped["line"])
    return parsed


def _require(table: Table, found: dict[str, int]) -> None:
    for field, others in (("answer", ()), ("question", ("word",))):
        if not {field, *others} & set(found):
            cells = table.header if any(table.header) else next(iter(table.rows), ())
            headers = listed(cells)
            raise table.account.refusal(
                f"{table.name} has no column for {field}. Its headers: {headers}.",
                f"{table.name} n’a pas de colonne pour : {LABELS[field][1]}. "
                f"Ses en-têtes : {headers}.",
                *(f"--column {each}=HEADER" for each in (field, *others)),
                "--header-row 0",
            )


def _refuse_lost_choices(table: Table, found: dict[str, int]) -> None:
    """Answers such as "B", beside columns that nothing reads, mean that those are the choices."""
    unused = [at for at in range(len(table.header)) if at not in found.values()]
    marks = {*"abcdefgh"[: len(unused)], *map(str, range(1, len(unused) + 1))}
    answers = [(row[found["answer"]].casefold(), row) for row in table.rows if row[found["answer"]]]
    marked = sum(answer in marks for answer, _ in answers)
    places = [next((at for at in unused if row[at].casefold() == a), None) for a, row in answers]
    among = sum(at is not None for at in places) if len(set(places) - {None}) > 1 else 0
    if len(unused) > 1 and max(marked, among) > 0.8 * len(answers):
        names = listed(table.header[at] or str(at + 1) for at in unused)
        raise table.account.refusal(
            f"The answers of {table.name} seem to name choices, but no column is taken for a "
            f"choice. Not used: {names}.",
            f"Les réponses de {table.name} semblent désigner des choix, mais aucune colonne n’est "
            f"prise pour un choix. Non utilisées : {names}.",
            "--column choice1=HEADER",
            "--answer-is text",
        )


def _is_number(text: str) -> bool:
    """One that is to be written one way, whatever the spreadsheet's locale."""
    number = re.fullmatch(r"-?(0|[1-9][\d\s]*)([.,]\d+){1,2}|-?[1-9]\d{0,2}(\s\d{3})+", text)
    return bool(number) and text.count(".") <= 1 and text.count(",") <= 1


def _entry(line: int, cells: Cells) -> Entry | None:
    in_columns = [cells.get(field, "") for field in CHOICES] if len(cells) > 2 else []
    if not cells["answer"] or _wrong_ones(cells):
        return None
    if any(in_columns):
        return Entry(line, cells["answer"], [in_columns])
    return (
        Entry(line, cells["answer"], lists_in(cells["choices"])) if cells.get("choices") else None
    )


def _wrong_ones(cells: Cells) -> list[str]:
    cell = cells.get("distractors", "")
    in_columns = [text for field, text in cells.items() if text and field.startswith("wrong")]
    return [*((lists_in(cell) or [[cell]])[0] if cell else ()), *in_columns]


def _question(cells: Cells, picked: tuple[list[str], frozenset[str]] | None) -> Question:
    kind: Kind = "short" if "question" in cells else "word"
    prompt, answer = cells["question" if kind == "short" else "word"], cells["answer"]
    if not answer:
        raise Faulty("the answer is missing", "la réponse est absente")
    if wrong := _wrong_ones(cells):
        picked = list(dict.fromkeys([answer, *wrong])), frozenset([answer])
    if picked:
        choices, right = picked
        kind = "choice" if len(right) == 1 else "multiple"
        answers = tuple(Answer(text=text, credit=(text in right) / len(right)) for text in choices)
    elif kind == "short" and answer.lower() in _TRUTHS:
        kind, answers = "truefalse", true_or_false(_TRUTHS[answer.lower()])
    else:
        answers = tuple(Answer(text=text) for text in split(answer, BAR) or [answer])
    return Question(
        kind=kind,
        prompt=prompt,
        answers=answers,
        explanation=cells.get("explanation", ""),
        notion=cells.get("notion", ""),
        level=_level(cells.get("level", "")),
        name=cells.get("id", ""),
        shuffle=bool(wrong),
    )


def _level(text: str) -> int | None:
    if is_missing(text) or not fold(text):
        return None
    numbers = readings(re.sub("(?i)^(level|niveau)", "", text))
    for level, names in _LEVEL_NAMES.items():
        if level in numbers or fold(text) in names.split():
            return level
    raise Faulty(
        f"the level must be from 1 to 5, not {quoted(text)}",
        f"le niveau doit aller de 1 à 5, et non valoir {quoted(text)}",
    )
