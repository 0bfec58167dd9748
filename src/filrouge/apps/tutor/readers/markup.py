"""The text and the pictures of the HTML that Moodle and Anki export."""

import re
from html.parser import HTMLParser
from typing import NamedTuple

from filrouge.apps.tutor.faults import Faulty
from filrouge.apps.tutor.notation import shifted

PICTURE_ALONE = "[image]"  # the text, in either language, of a side that is only a picture

_LINE_BREAKS = {"br", "p", "div", "li", "tr", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_HIDDEN = {"script", "style"}
_MARKS = {"td": " ", "th": " ", "li": "• "}
_INLINE = re.compile(
    "a|b|i|u|s|em|strong|span|font|code|kbd|tt|sub|small|big|mark|ul|ol|img|audio|video|source"
    "|sup|td|th|table|tbody|thead|blockquote|center|ruby|rt|rb|script|style|figure|figcaption"
    "|caption|colgroup|col|tfoot|strike|del|ins|abbr|cite|o:p|wbr"
)


class Markup(NamedTuple):
    """What a piece of HTML shows. `pictures` are their `src`."""

    text: str
    pictures: tuple[str, ...] = ()
    plays: bool = False  # it has a sound or a video


class _Collector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.pictures: list[str] = []
        self.plays = False
        self._hidden = False
        self._shifted_from: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.plays |= tag in ("audio", "video")
        self._hidden = tag in _HIDDEN
        if tag == "img":
            self.pictures.append(dict(attrs).get("src") or "")
        elif tag in ("sup", "sub"):
            self._shifted_from = len(self.parts)
        elif tag in _LINE_BREAKS or _INLINE.fullmatch(tag):
            self.parts.append("\n" * (tag in _LINE_BREAKS) + _MARKS.get(tag, ""))
        else:  # `List<String>` was never meant as a tag
            self.parts.append(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag in _LINE_BREAKS:
            self.parts.append("\n")
        elif tag in ("sup", "sub") and (start := self._shifted_from) is not None:
            before = "".join(self.parts[max(start - 3, 0) : start])
            self.parts[start:] = [shifted(tag, "".join(self.parts[start:]), before)]
            self._shifted_from = None

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)


def read_html(html: str) -> Markup:
    if "<" not in html and "&" not in html:
        return Markup(html.strip())
    reader = _Collector()
    # A "<" that no ">" closes is text, as in `a<b`.
    reader.feed(re.sub(r"<(?![a-zA-Z/!][^<>]*>)|<(?=!\[)", "&lt;", html))
    reader.close()
    lines = "".join(reader.parts).replace("\xa0", " ").replace("• \n", "• ").split("\n")
    text = "\n".join(line.rstrip() for line in lines if line.strip()).strip()
    return Markup(text, tuple(reader.pictures), reader.plays)


def html_to_text(html: str) -> str:
    return read_html(html).text


def prompt_of(markup: Markup) -> str:
    """A question's text. It makes no sense without its sound, if it has one."""
    if markup.plays:
        raise Faulty(
            "the question needs a sound or a video, which the tutor cannot play",
            "la question demande un son ou une vidéo, que le tuteur ne peut pas jouer",
        )
    return markup.text or PICTURE_ALONE * bool(markup.pictures)


def choice_of(markup: Markup) -> str:
    if markup.pictures or markup.plays:
        raise Faulty(
            "a choice has a picture or a sound, which the tutor shows only in a question",
            "un choix a une image ou un son, que le tuteur ne montre que dans une question",
        )
    return markup.text
