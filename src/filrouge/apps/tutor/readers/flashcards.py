"""From the two sides of an Anki card to a question."""

import re
from collections.abc import Sequence
from typing import Any

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.questions import BLANK, MAX_CHARACTERS, TOO_LONG, Answer, Question
from filrouge.apps.tutor.readers.markup import PICTURE_ALONE, Markup, prompt_of, read_html
from filrouge.apps.tutor.readers.pictures import Media, Pictures

_SPOKEN = re.compile(
    r"\[sound:[^\[\]]*\]|\[anki:play:[^\[\]]*\]|\[anki:tts [^\[\]]*\][^\[]*\[/anki:tts\]"
)
_TYPE_BOX = re.compile(r"\[\[type:[^\[\]]*\]\]")
_CLOZE_MARK = re.compile(r"\{\{c(\d{1,3}(?:,\d{1,3})*)::|\}\}")
_DEEPEST_CLOZE = 8
_LEVEL_TAG = re.compile(r"(?:level|niveau)[:_-]{0,2}(\d)", re.IGNORECASE)
_ANKIS_OWN_TAGS = {"leech", "marked"}
_ITEM = re.compile(r"[-•*] |\d{1,2}[.)] ")


def side(source: str, *, html: bool = True) -> Markup:
    """One side or field. Its sounds are left out: beside a text, they only pronounce it."""
    if len(re.sub(r"data:[^\"' >]*", "", source)) > 10 * MAX_CHARACTERS:
        raise Faulty(*TOO_LONG)
    if "image-occlusion" in source or source.endswith("Toggle Masks"):
        raise Faulty(
            "it hides a part of a picture, which the tutor cannot do",
            "elle masque une partie d’une image, ce que le tuteur ne sait pas faire",
        )
    silent = _TYPE_BOX.sub("", _SPOKEN.sub("", source))
    text, pictures, plays = read_html(silent) if html else Markup(silent.strip())
    return Markup(
        text, pictures, (plays or bool(_SPOKEN.search(source))) and not text + "".join(pictures)
    )


def cloze_numbers(text: str) -> list[str]:
    marks = (mark[1] for mark in _CLOZE_MARK.finditer(text) if mark[1])
    return list(dict.fromkeys(number for mark in marks for number in mark.split(",")))


def cloze(text: str, number: str) -> tuple[str, str]:
    """The text with the deletions of that number as blanks, and what they hide. They may nest."""
    hidden: list[str] = []
    # For each open deletion: its numbers, its text as asked, its whole text, `hidden` before it.
    opened: list[tuple[str, list[str], list[str], int]] = [("", [], [], 0)]
    at = 0
    for mark in _CLOZE_MARK.finditer(text):
        if not mark[1] and len(opened) == 1:
            continue
        for parts in opened[-1][1:3]:
            parts.append(text[at : mark.start()])
        at = mark.end()
        if mark[1]:
            opened.append((mark[1], [], [], len(hidden)))
            if len(opened) > _DEEPEST_CLOZE:
                break
            continue
        numbers, asked, whole, before = opened.pop()
        answer, _, hint = "".join(whole).partition("::")
        shown = "".join(asked).partition("::")[0]
        if number in numbers.split(","):
            hidden[before:] = [answer]
            shown = f"{BLANK} ({hint})" if hint else BLANK
        opened[-1][1].append(shown)
        opened[-1][2].append(answer)
    if len(opened) > 1:
        raise Faulty("a cloze deletion is not closed", "un texte à trous n’est pas refermé")
    return "".join(opened[0][1]) + text[at:], ", ".join(hidden)


def filled_in(front: str, back: str) -> tuple[str, str, str] | None:
    """For a cloze card as Anki shows it: the prompt, what fills its gaps, and the rest."""
    first, *others = pieces = re.split(r"\[[^\[\]]*\]", front)
    if not others or not back.startswith(first):
        return None
    hidden, rest = [], back[len(first) :]
    for piece in others:
        gap, found, rest = rest.partition(piece or "\n")
        if piece and not found:
            return None
        hidden.append(gap)
    hints = [f" ({hint})" * (hint != "...") for hint in re.findall(r"\[([^\[\]]*)\]", front)]
    prompt = "".join(p + BLANK + hint for p, hint in zip(pieces, hints, strict=False)) + pieces[-1]
    return prompt, ", ".join(hidden), rest.strip()


def first_line(back: str) -> tuple[str, str]:
    """The answer and what explains it. A list, or what a colon announces, is all answer."""
    answer, *rest = lines = back.split("\n")
    is_list = len(lines) > 2 and all(len(line.split()) <= 3 for line in lines)
    if rest and (is_list or answer.rstrip().endswith(":") or _ITEM.match(answer)):
        return back, ""
    return answer.strip(), "\n".join(rest).strip()


def from_tags(tags: Sequence[str]) -> dict[str, Any]:
    """The notion and the level."""
    levels = [int(match[1]) for tag in tags if (match := _LEVEL_TAG.fullmatch(tag))]
    notions = [t for t in tags if t.lower() not in _ANKIS_OWN_TAGS and not _LEVEL_TAG.fullmatch(t)]
    return {
        "notion": notions[0].rsplit("::", 1)[-1].replace("_", " ") if notions else "",
        "level": levels[0] if levels else None,
    }


def card(
    front: Markup,
    answer: Markup,
    extra: Markup,
    pictures: Pictures,
    media: Media | None = None,
    **fields: Any,
) -> Question:
    is_picture = bool(answer.pictures) and not answer.text
    behind = [source for source in answer.pictures + extra.pictures if source not in front.pictures]
    return Question(
        kind="short",
        prompt=prompt_of(front),
        pictures=pictures.take(front.pictures, media),
        answers=(Answer(text=PICTURE_ALONE if is_picture else answer.text),),
        answer_pictures=(pictures.take if is_picture else pictures.take_any)(behind, media),
        explanation=extra.text,
        self_graded=is_picture or None,
        **fields,
    )
