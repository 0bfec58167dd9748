"""The text of the HTML that Moodle and Anki export."""

import re
from html.parser import HTMLParser

_LINE_BREAKS = {"br", "p", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
_HIDDEN = {"script", "style"}
_MEDIA = {"img", "audio", "video"}
_MARKS = {"sup": "^", "td": " ", "th": " "}
_INLINE = re.compile(
    "a|b|i|u|s|em|strong|span|font|code|kbd|tt|sub|small|big|mark|ul|ol|hr|img|audio|video|source"
    "|sup|td|th|table|tbody|thead|blockquote|center|ruby|rt|rb|script|style"
)


class _TextCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.has_media = False
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.has_media |= tag in _MEDIA
        self._hidden = tag in _HIDDEN
        if tag in _LINE_BREAKS:
            self.parts.append("\n")
        elif _INLINE.fullmatch(tag):
            self.parts.append(_MARKS.get(tag, ""))
        else:  # `List<String>` was never meant as a tag
            self.parts.append(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag in _LINE_BREAKS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)


def html_to_text(html: str, *, needs_media: bool = False) -> str:
    """With `needs_media`, a picture is an error: the text makes no sense without it."""
    if "<" not in html and "&" not in html:
        return html.strip()
    reader = _TextCollector()
    # A "<" that no ">" closes is text, as in `a<b`.
    reader.feed(re.sub(r"<(?![a-zA-Z/!][^<>]*>)|<(?=!\[)", "&lt;", html))
    reader.close()
    if needs_media and reader.has_media:
        raise ValueError("the question needs a picture or a sound, which the tutor cannot show")
    lines = "".join(reader.parts).replace("\xa0", " ").split("\n")
    return "\n".join(line.rstrip() for line in lines if line.strip()).strip()
