"""Anki's exports of notes or of cards in plain text, with their `#` header lines."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.readers import flashcards
from filrouge.apps.tutor.readers.markup import Markup
from filrouge.apps.tutor.readers.parsed import Parsed, quoted
from filrouge.kit.tables import Account, TableOptions, Unreadable, fold
from filrouge.kit.tables.options import MAX_BYTES

_HEADERS_WITHIN = 30
_HEADER = re.compile(
    r"#(separator|html|tags|columns|notetype|deck|if matches|(?:notetype|deck|tags|guid) column)"
    r" *:(.*)",
    re.IGNORECASE,
)

_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "space": " ", "pipe": "|", "colon": ":"}
_ANSWER_RULE = re.compile(r"""<hr[^<>]*\bid=["']*answer\b[^<>]*>""", re.IGNORECASE)
_NOTES_SAMPLED = 200
_SPECIAL = {"tags": "notion", "guid": "id"}
_MOST_CLOZES = 50


def find_headers(text: str) -> dict[int, re.Match[str]]:
    """The first run of header lines, by index. A title may stand above them."""
    found = {}
    for at, line in enumerate(text.split("\n", _HEADERS_WITHIN)[:_HEADERS_WITHIN]):
        if match := _HEADER.match(line.strip(" ")):
            found[at] = match
        elif found and line.strip()[:1] not in "#":
            break
    return found


def read_anki(
    text: str, account: Account | None = None, options: TableOptions | None = None
) -> Parsed:
    parsed, options = Parsed(account or Account("")), options or TableOptions()
    lines = text.split("\n")
    found = find_headers(text)
    headers = {match[1].lower(): match[2] for match in found.values()}
    start = max(found, default=-1) + 1
    first_note = next((line for line in lines[start:] if line.strip()[:1] not in "#"), "")
    columns = {
        name.removesuffix(" column"): _column(name, value)
        for name, value in headers.items()
        if name.endswith(" column")
    }
    html = not headers.get("html", "").strip().lower().startswith("false")
    separator = options.delimiter or _separator(headers, first_note)
    rows = [each for each in _rows(lines, start, separator) if each[0] not in options.skip_rows]
    names = headers["columns"].split(separator) if "columns" in headers else []
    samples: dict[str, list[list[str]]] = defaultdict(list)
    for _, row in rows:
        if row and len(sample := samples[_cell(row, columns.get("notetype"))]) < _NOTES_SAMPLED:
            sample.append(row)
    # The commonest note type is last, so the account shows its columns.
    layouts = {
        kind: _layout(samples[kind], columns, names, options, parsed.account)
        for kind in sorted(samples, key=lambda kind: len(samples[kind]))
    }
    parsed.account.delimiter = separator
    for line, row in rows:
        with parsed.at(line):
            if row is None:
                raise Faulty(
                    'a field opens a quote (") and does not close it',
                    'un champ ouvre un guillemet (") sans le refermer',
                )
            tags = f"{_cell(row, columns.get('tags'))} {headers.get('tags', '')}".split()
            guid, about = _cell(row, columns.get("guid")), flashcards.from_tags(tags)
            front, back, repeats = layouts[_cell(row, columns.get("notetype"))]
            cards = _cards(_cell(row, front), _cell(row, back), html, repeats)
            for suffix, asked, answer, extra in cards:
                name = guid and guid + suffix
                card = flashcards.card(asked, answer, extra, parsed.pictures, name=name, **about)
                parsed.add(card, line)
    return parsed


def _cell(row: Sequence[str], at: int | None) -> str:
    return row[at] if at is not None and at < len(row) else ""


def _layout(
    sample: list[list[str]],
    special: dict[str, int],
    names: list[str],
    options: TableOptions,
    account: Account,
) -> tuple[int, int, bool]:
    """The columns of the front and of the back, and whether the backs repeat their fronts.

    A serial number is neither side, nor is a copy of the front.
    """
    width = max([*map(len, sample), len(special) + 2])
    titles = {at: name for name, at in special.items()} | dict(enumerate(map(str.strip, names)))
    account.header = [titles.get(at, "") for at in range(width)]
    account.fields = ["question", "answer"]
    chosen = {
        field: _named(field, title, account) for field, title in options.columns.items() if title
    }

    def mostly(holds: list[bool]) -> bool:
        return 2 * sum(holds) > len(holds)

    fields = [at for at in range(width) if at not in (*special.values(), *chosen.values())]
    filled = [at for at in fields if mostly([bool(_cell(row, at)) for row in sample])]
    is_serial = len(filled) > 3 and all(_cell(row, filled[0]).isdigit() for row in sample)
    front = chosen["question"] if "question" in chosen else filled[1] if is_serial else fields[0]
    later = [at for at in fields if at > front] or [at for at in fields if at != front] or [width]
    own = (at for at in later if not mostly([_cell(r, at) == _cell(r, front) for r in sample]))
    back = chosen["answer"] if "answer" in chosen else next(own, later[0])
    account.taken = {at: _SPECIAL[name] for name, at in special.items() if name in _SPECIAL}
    account.taken |= {front: "question", back: "answer"}
    return front, back, mostly([_cell(r, back).startswith(f"{_cell(r, front)} ") for r in sample])


def _named(field: str, title: str, account: Account) -> int:
    for at, name in enumerate(account.header if field in account.fields else ()):
        if title.lstrip("#") == str(at + 1) or (name and fold(name) == fold(title)):
            return at
    width = len(account.header)
    raise Unreadable(
        f"In an Anki file, the question and the answer are columns from 1 to {width}.",
        f"Dans un fichier Anki, la question et la réponse sont des colonnes de 1 à {width}.",
        "--column answer=POSITION",
    )


def _column(name: str, value: str) -> int:
    # A spreadsheet pads the header lines with separators.
    number = re.fullmatch(r"([1-9]\d{0,2})\W*", value.strip())
    if not number:
        raise Unreadable(
            f"The header #{name} must be a column number, not {quoted(value)}.",
            f"L’en-tête #{name} doit être un numéro de colonne, et non {quoted(value)}.",
        )
    return int(number[1]) - 1


def _separator(headers: dict[str, str], first_note: str) -> str:
    seen = max("\t|;,", key=lambda each: each in first_note)
    if "separator" not in headers:
        return seen
    value = headers["separator"]
    separator = _SEPARATORS.get(value.strip(" \t,;").lower(), value.strip(" ")[:1] or " ")
    if separator not in _SEPARATORS.values():
        raise Unreadable(
            f"The header #separator must be one of {', '.join(_SEPARATORS)}.",
            f"L’en-tête #separator doit valoir {', '.join(_SEPARATORS)}.",
        )
    # A spreadsheet saves with its own separator, and pads the header lines with it.
    padded = re.search(r"\w([\t;,])\1*$", value)
    if padded:
        return padded[1]
    has_columns = any(name.endswith(" column") for name in headers)
    return seen if has_columns and separator not in first_note else separator


def _rows(lines: list[str], at: int, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each note with its first line. After a broken quote, reading resumes on the next line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # a picture may be inside
    while at < len(lines):
        if lines[at].startswith("#") or not lines[at].strip(separator + " \t"):
            at += 1
            continue
        rest = (lines[index] + "\n" for index in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True)
        try:
            row, length = next(reader), reader.line_num
        except csv.Error:
            balanced = lines[at].count('"') % 2 == 0
            yield at + 1, lines[at].split(separator) if balanced else None
            at += 1
        else:
            yield at + 1, row
            at += length


def _cards(
    front: str, back: str, html: bool, repeats: bool
) -> Iterator[tuple[str, Markup, Markup, Markup]]:
    """For each card of a note: what tells it from the others, its front, answer and the rest."""
    asked = flashcards.side(front, html=html)
    behind = flashcards.side(_ANSWER_RULE.split(back)[-1], html=html or "<hr" in back)
    if numbers := flashcards.cloze_numbers(front)[:_MOST_CLOZES]:
        for number in numbers:
            prompt, hidden = (
                flashcards.side(t, html=html) for t in flashcards.cloze(front, number)
            )
            yield f"/{number}", prompt, hidden, behind
        return
    is_cloze = "[...]" in front or re.search(r"class=\W*cloze\b", front)
    if is_cloze and (filled := flashcards.filled_in(asked.text, behind.text)):
        yield "", asked._replace(text=filled[0]), Markup(filled[1]), behind._replace(text=filled[2])
        return
    text = behind.text
    # A card's back starts with its front. With no HTML, only the file as a whole shows it.
    for gap in ("\n", "  ", *[" "] * repeats):
        text = text.removeprefix(asked.text + gap) if asked.text and text == behind.text else text
    answer, rest = flashcards.first_line(text.strip())
    yield "", asked, behind._replace(text=answer), Markup(rest)
