"""The pictures that come inside a file. None is ever fetched from an address."""

import base64
import binascii
import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from filrouge.apps.tutor.faults import Faulty
from filrouge.kit.tables import Unreadable

MAX_PICTURE_BYTES = 2_000_000
MAX_PICTURES_BYTES = 100_000_000

# The bytes of a file that came with the questions, by the name that `src` gives it.
Media = Callable[[str], bytes | None]

_TYPES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF.{4}WEBP",
    "svg+xml": rb"(\xef\xbb\xbf)?\s*<(svg|\?xml|!--|!DOCTYPE svg).*?\bsvg\b",
}


@dataclass
class Pictures:
    """A file's pictures as data URLs, by digest."""

    urls: dict[str, str] = field(default_factory=dict)
    _size: int = 0

    def take(self, sources: Iterable[str], media: Media | None = None) -> tuple[str, ...]:
        """The digests of these pictures. One that cannot be shown is the question's fault."""
        return tuple(dict.fromkeys(self._keep(source, media) for source in sources))

    def take_any(self, sources: Iterable[str], media: Media | None = None) -> tuple[str, ...]:
        """The digests of those that can be shown, where a picture only illustrates."""
        found: tuple[str, ...] = ()
        for source in dict.fromkeys(sources):
            try:
                found += self.take([source], media)
            except Faulty:
                continue
        return found

    def _keep(self, source: str, media: Media | None) -> str:
        if inline := re.match(r"data:[^,]*;base64,", source):
            data = decoded(source[inline.end() :])
        else:
            data = media(source) if media else None
        if data is None:
            raise Faulty(
                "the question needs a picture that is not in the file",
                "la question demande une image qui n’est pas dans le fichier",
            )
        if len(data) > MAX_PICTURE_BYTES:
            limit = MAX_PICTURE_BYTES // 10**6
            raise Faulty(f"a picture is over {limit} MB", f"une image dépasse {limit} Mo")
        kinds = (name for name, start in _TYPES.items() if re.match(start, data[:2000], re.DOTALL))
        if not (kind := next(kinds, None)):
            raise Faulty(
                "a picture is not PNG, JPEG, GIF, WebP or SVG",
                "une image n’est ni en PNG, ni en JPEG, GIF, WebP ou SVG",
            )
        if (digest := hashlib.sha256(data).hexdigest()) not in self.urls:
            self._count(len(data))
            self.urls[digest] = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        return digest

    def _count(self, size: int) -> None:
        self._size += size
        if self._size > MAX_PICTURES_BYTES:
            limit = MAX_PICTURES_BYTES // 10**6
            raise Unreadable(
                f"The file has over {limit} MB of pictures: split it.",
                f"Le fichier a plus de {limit} Mo d’images : scindez-le.",
            )


def decoded(text: str) -> bytes | None:
    try:
        return base64.b64decode(text.encode(errors="ignore"))
    except binascii.Error:
        return None
