"""Moodle's XML format."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.grading import ANYTHING_ELSE
from filrouge.apps.tutor.questions import BLANK, Answer, Question, true_or_false
from filrouge.apps.tutor.readers import flashcards, gift
from filrouge.apps.tutor.readers.markup import Markup, choice_of, html_to_text, prompt_of, read_html
from filrouge.apps.tutor.readers.parsed import Parsed, quoted
from filrouge.apps.tutor.readers.pictures import decoded
from filrouge.apps.tutor.spelling import fold
from filrouge.kit.tables import Account, Unreadable

Fields = dict[str, Any]

_MOST_ELEMENTS = 10_000  # of one question
_MOST_GAPS = 30
_EMBEDDED = re.compile(r"\{\d*:([A-Z_]+):((?:\\.|[^\\{}])*+)\}")
_SELECTED = re.compile(r"\[\[(\d{1,3})\]\]")
_OTHER_GAP = "[…]"


class _Questions(TreeBuilder):
    """Reads each question as it ends, and lets go of it."""

    def __init__(self, parsed: Parsed) -> None:
        super().__init__()
        self.parser = DefusedXMLParser(target=self)
        self._parsed, self._category = parsed, ""
        self._depth = self._held = self._line = 0

    def start(self, tag: str, attrs: dict[str, str]) -> Element:
        if self._depth == 0 and tag != "quiz":
            raise ParseError(f"it starts with <{tag[:40]}>, not <quiz>")
        if tag == "question" and self._depth == 1:
            self._line, self._held = self.parser.parser.CurrentLineNumber, 0
        self._depth, self._held = self._depth + 1, self._held + 1
        if self._held > _MOST_ELEMENTS:
            raise ParseError(f"a question has over {_MOST_ELEMENTS} elements")
        return super().start(tag, attrs)

    def end(self, tag: str) -> Element:
        element = super().end(tag)
        self._depth -= 1
        if tag == "question" and self._depth == 1:
            if element.get("type") == "category":
                self._category = gift.category_name(element.findtext("category/text") or "")
            else:
                with self._parsed.at(self._line):
                    for question in _questions(element, self._category, self._parsed):
                        self._parsed.add(question, self._line)
            element.clear()
        return element


def read_moodle(text: str, account: Account | None = None) -> Parsed:
    parsed = Parsed(account or Account(""))
    parser = _Questions(parsed).parser
    try:
        # It is decoded already. Editors leave blank lines above it, and control characters in it.
        parser.feed(re.sub(r"<\?xml[^>]*\?>|[\x00-\x08\x0b\x0c\x0e-\x1f]", "", text))
        parser.close()
    except (ParseError, DefusedXmlException) as error:
        name = parsed.account.name
        raise Unreadable(
            f"{name} is not Moodle XML, or is damaged: {error}.",
            f"{name} n’est pas du XML de Moodle, ou est endommagé : {error}.",
        ) from None
    return parsed


def _questions(element: Element, category: str, parsed: Parsed) -> Iterator[Question]:
    if _is_on(element, "hidden"):
        raise Faulty("it is hidden in Moodle", "elle est masquée dans Moodle")
    files = {each.get("name", ""): each.text or "" for each in element.iter("file")}
    prompt, explanation = (_markup(element.find(n)) for n in ("questiontext", "generalfeedback"))
    if attached := element.findtext("image_base64"):  # before Moodle 2
        prompt = prompt._replace(pictures=(*prompt.pictures, f"data:;base64,{attached}"))

    def media(source: str) -> bytes | None:
        name = unquote(source.partition("?")[0]).rpartition("/")[2]
        return decoded(files[name]) if name in files else None

    tags = flashcards.from_tags([(t.text or "").strip() for t in element.iterfind("tags/tag/text")])
    name = (element.findtext("idnumber") or element.findtext("name/text") or "").strip()
    each = list(_by_type(element, prompt_of(prompt)))
    for number, fields in enumerate(each, 1):
        yield Question(
            **fields,
            explanation=explanation.text,
            pictures=parsed.pictures.take(prompt.pictures, media),
            answer_pictures=parsed.pictures.take_any(explanation.pictures, media),
            notion=category or tags["notion"],
            level=tags["level"],
            name=name and name + f"/{number}" * (len(each) > 1),
        )


def _by_type(element: Element, prompt: str) -> Iterator[Fields]:
    match kind := element.get("type", ""):
        case "multichoice" | "oumultiresponse":
            yield {"prompt": prompt, **_choices(element)}
        case "truefalse":
            yield {"prompt": prompt, "kind": "truefalse", "answers": _truth(element)}
        case "shortanswer":
            answers = tuple(_typed(*each) for each in _answers(element))
            exact = _is_on(element, "usecase")
            yield {"prompt": prompt, "kind": "short", "answers": answers, "case_sensitive": exact}
        case "numerical":
            yield {"prompt": prompt, "kind": "number", **_numbers(element)}
        case "matching" | "match" | "ddmatch":
            pairs = tuple(
                Answer(text=choice_of(_markup(each)), match=_markup(each.find("answer")).text)
                for each in element.iterfind("subquestion")
            )
            yield {"prompt": prompt, "kind": "matching", "answers": pairs}
        case "cloze" | "multianswer":
            for text, gap in _gaps(_EMBEDDED, prompt):
                yield {"prompt": text, **_embedded(gap[1], gap[2])}
        case "gapselect" | "ddwtos":
            for text, gap in _gaps(_SELECTED, prompt):
                yield {"prompt": text, **_selected(element, int(gap[1]))}
        case _:
            raise Faulty(
                f"the tutor cannot grade the type {quoted(kind)}",
                f"le tuteur ne sait pas noter le type {quoted(kind)}",
            )


def _markup(element: Element | None) -> Markup:
    if element is None:
        return Markup("")
    node = element.find("text")
    if node is not None and len(node):
        raise Faulty("its HTML is not inside CDATA", "son HTML n’est pas dans un CDATA")
    text = element.findtext("text") or ""
    is_plain = element.get("format") in ("plain_text", "markdown") and "<img" not in text
    return Markup(text.strip()) if is_plain else read_html(text)


def _is_on(element: Element, name: str, default: str = "") -> bool:
    return (element.findtext(name) or default).strip().lower() in ("1", "true")


def _answers(element: Element) -> Iterator[tuple[Element, float, str]]:
    """Each with its credit and its feedback."""
    for answer in element.iterfind("answer"):
        credit = float(gift.decimal(answer.get("fraction") or "0")) / 100
        if abs(credit) > 1:
            raise Faulty(*gift.BAD_WEIGHT)
        yield answer, credit, _markup(answer.find("feedback")).text


def _written(answer: Element) -> str:
    return (answer.findtext("text") or "").strip()


def _choices(element: Element) -> Fields:
    read = list(_answers(element))
    is_single = element.get("type") == "multichoice" and _is_on(element, "single", "true")
    total = 1 if is_single else max(sum(max(credit, 0) for _, credit, _ in read), 1)
    answers = tuple(
        Answer(text=choice_of(_markup(each)), credit=credit / total, feedback=feedback)
        for each, credit, feedback in read
    )
    shuffle = _is_on(element, "shuffleanswers", "true")
    return {"kind": "choice" if is_single else "multiple", "answers": answers, "shuffle": shuffle}


def _truth(element: Element) -> tuple[Answer, ...]:
    read = sorted(_answers(element), key=lambda each: -each[1])
    said = fold(html_to_text(_written(read[0][0]))) if read and read[0][1] == 1 else ""
    if said not in ("true", "vrai", "false", "faux"):
        raise Faulty("neither true nor false is marked right", "ni vrai ni faux n’est marqué juste")
    return true_or_false(said in ("true", "vrai"), read[0][2], read[1][2] if read[1:] else "")


def _typed(answer: Element, credit: float, feedback: str) -> Answer:
    return Answer(text=_without_wildcards(_written(answer)), credit=credit, feedback=feedback)


def _without_wildcards(text: str) -> str:
    """Moodle's `*Paris*` accepts any text around the word. The tutor accepts the word."""
    return re.sub(r"^\*+(?= ?\w)|(?<=\w)\*+$", "", text).strip().replace("\\*", "*")


def _numbers(element: Element) -> Fields:
    answers = tuple(
        gift.number_answer(
            _written(each)
            + f":{each.findtext('tolerance') or 0}" * (_written(each) != ANYTHING_ELSE),
            credit,
            feedback,
        )
        for each, credit, feedback in _answers(element)
    )
    units = tuple(
        name
        for unit in element.iterfind("units/unit")
        if (name := (unit.findtext("unit_name") or "").strip())
        and gift.decimal(unit.findtext("multiplier") or "1") == 1
    )
    return {"answers": answers, "units": units}


def _gaps(pattern: re.Pattern[str], prompt: str) -> Iterator[tuple[str, re.Match[str]]]:
    """One question for each gap. The others stay hidden, since they are asked too."""
    gaps = list(pattern.finditer(prompt))
    if not 0 < len(gaps) <= _MOST_GAPS:
        raise Faulty(
            f"it must have from 1 to {_MOST_GAPS} gaps", f"il faut de 1 à {_MOST_GAPS} trous"
        )
    for gap in gaps:
        before, after = prompt[: gap.start()], prompt[gap.end() :]
        yield pattern.sub(_OTHER_GAP, before) + BLANK + pattern.sub(_OTHER_GAP, after), gap


def _embedded(kind: str, body: str) -> Fields:
    """A gap such as {1:MULTICHOICE:=Paris#Yes~Lyon}."""
    entries = []
    for entry in filter(None, re.split(r"(?<!\\)~", body)):
        mark = re.match(r"\s*(?:(=)|%(-?\d{1,3}(?:\.\d+)?)%)?", entry)
        assert mark
        text, feedback = [*re.split(r"(?<!\\)#", entry[mark.end() :], maxsplit=1), ""][:2]
        credit = 1 if mark[1] else float(mark[2] or 0) / 100
        entries.append((re.sub(r'\\([}#~/"\\])', r"\1", text).strip(), credit, feedback.strip()))
    if kind in ("NUMERICAL", "NM"):
        return {"kind": "number", "answers": tuple(gift.number_answer(*each) for each in entries)}
    if kind.startswith(("SHORTANSWER", "SA", "MW")):
        typed = tuple(
            Answer(text=_without_wildcards(t), credit=c, feedback=f) for t, c, f in entries
        )
        return {"kind": "short", "answers": typed, "case_sensitive": kind.endswith("C")}
    several = kind.startswith(("MULTIRESPONSE", "MR"))
    total = max(sum(max(credit, 0) for _, credit, _ in entries), 1) if several else 1
    answers = tuple(Answer(text=t, credit=c / total, feedback=f) for t, c, f in entries)
    return {"kind": "multiple" if several else "choice", "answers": answers, "shuffle": True}


def _selected(element: Element, number: int) -> Fields:
    """A gap such as [[2]], whose choices are those of the second option's group."""
    options = [
        (_markup(each).text, each.findtext("group"))
        for each in element
        if each.tag in ("selectoption", "dragbox")
    ]
    if not 0 < number <= len(options):
        raise Faulty(f"there is no choice {number}", f"il n’y a pas de choix {number}")
    right, group = options[number - 1]
    texts = dict.fromkeys(text for text, other in options if other == group)
    answers = tuple(Answer(text=text, credit=text == right) for text in texts)
    return {"kind": "choice", "answers": answers, "shuffle": True}
