"""The tools' results in words, for a terminal or for a reply."""

import re
from typing import Any, NamedTuple

from filrouge.apps.tutor.texts import TEXTS
from filrouge.kit.texts import Language

Result = dict[str, Any]

_NOTIONS_SHOWN = 8


class Line(NamedTuple):
    """`style` is a terminal's, such as "dim", or else title, code, item or model."""

    text: str
    style: str = ""


def greeting(user: str, result: Result, lang: Language) -> list[Line]:
    key = "welcome_back" if result["themes"] else "hello"
    hello = Line(TEXTS(lang, key, user=f", {user}" if user else ""), "bold")
    return [hello, *(progress(result, lang) if result["themes"] else ())]


def progress(result: Result, lang: Language) -> list[Line]:
    texts = []
    for theme, standing in result["themes"].items():
        provisional = "" if standing["placed"] else TEXTS(lang, "provisional")
        texts.append(TEXTS(lang, "standing", theme=theme, provisional=provisional, **standing))
        notions = standing["to_review"]
        shown = "; ".join(notions[:_NOTIONS_SHOWN])
        if len(notions) > _NOTIONS_SHOWN:
            shown += f"; +{len(notions) - _NOTIONS_SHOWN}"
        if standing["due"]:
            shown += TEXTS(lang, "due", **standing)
        texts.append(TEXTS(lang, "to_review" if notions else "nothing_to_review", notions=shown))
    if result["missed_words"]:
        texts.append(TEXTS(lang, "missed_words", words="; ".join(result["missed_words"])))
    if not result["themes"]:
        texts.append(TEXTS(lang, "no_progress"))
    return [Line(text) for text in texts]


def question(result: Result, lang: Language) -> list[Line]:
    if result.get("finished"):
        return [Line(result["message"], "green")]
    return [
        Line(TEXTS(lang, result["stage"], theme=result["theme"], level=result["level"]), "title"),
        Line(result["prompt"]),
        *([Line(result["code"], "code")] if result["code"] else ()),
        *([Line(TEXTS(lang, "has_picture"), "yellow")] if result["pictures"] else ()),
        *(Line(f"{number}. {item}", "item") for number, item in enumerate(result["items"], 1)),
        *(Line(f"{choice['label']}) {choice['text']}", "item") for choice in result["choices"]),
        *(_back_of_card(result, lang) if result.get("revealed") else ()),
        Line(result["hint"], "dim"),
    ]


def _back_of_card(result: Result, lang: Language) -> list[Line]:
    return [
        Line(TEXTS(lang, "revealed", expected=result["expected"]), "bold"),
        *([Line(result["explanation"])] if result["explanation"] else ()),
        *([Line(TEXTS(lang, "answer_has_picture"), "yellow")] if result["answer_pictures"] else ()),
    ]


def verdict(result: Result, lang: Language, *, gave_up: bool = False) -> list[Line]:
    if result["correct"] is None:
        return [*_back_of_card(result, lang), Line(result["hint"], "dim")]
    if result["self_graded"]:
        key = "known" if result["correct"] else "unknown"
    elif not result["correct"]:
        key = "gave_up" if gave_up else "partly" if result["credit"] else "wrong"
    elif result["credit"] < 1:
        key = "nearly"
    else:
        key = "spelling" if result["misspelt"] else "variant" if result["variant"] else "right"
    text = TEXTS(lang, key, credit=result["credit"], expected=result["expected"])
    lines = [Line(text, "green" if result["correct"] else "red")]
    if not result["self_graded"]:  # they have just read it
        lines += map(Line, filter(None, (result["feedback"], result["explanation"])))
    if not result["correct"]:
        lines.append(Line(TEXTS(lang, "kept", notion=result["notion"]), "dim"))
    if result.get("retired"):
        lines.append(Line(TEXTS(lang, "retired"), "bold"))
    if result["change"]:
        lines.append(Line(TEXTS(lang, result["change"], level=result["level"]), "bold"))
    return lines


def markdown(lines: list[Line]) -> str:
    """Text that reads well both as it is and rendered, where two spaces end a line."""
    return "  \n".join(_fenced(text) if style == "code" else text for text, style in lines).replace(
        "```  \n", "```\n"
    )


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"
