"""Text files of any size, decoded piece by piece as the table reader decodes them whole."""

from collections.abc import Iterator
from pathlib import Path

from filrouge.apps.data.reading.job import Job
from filrouge.apps.data.reading.source import MAX_LINE_BYTES
from filrouge.kit.tables import Unreadable
from filrouge.kit.tables.text import decode_more, decoder_for, detect_encoding, tidy

CHUNK = 1 << 20


class TextFile:
    """A text file and its encoding, read a piece at a time."""

    def __init__(self, path: Path, name: str, encoding: str | None, job: Job) -> None:
        self.path, self.name, self._job = path, name, job
        self._forced = bool(encoding)
        self.encoding = encoding or self._detect()

    def chunks(self, progress: tuple[float, float] | None = None) -> Iterator[str]:
        """The text, in pieces that end with a line."""
        decoder = decoder_for(self.encoding, forced=self._forced)
        size, rest, first = self.path.stat().st_size, "", True
        with self.path.open("rb") as file:
            while data := file.read(CHUNK):
                self._job.check()
                if progress:
                    self._job.step(progress[0] + (progress[1] - progress[0]) * file.tell() / size)
                text = rest + decode_more(decoder, data, self.name, final=False)
                text, first = text.removeprefix("\ufeff") if first else text, False
                # A last \r may be half of a line end.
                end = text.rfind("\n") + 1 or text.rstrip("\r").rfind("\r") + 1
                rest = text[end:]
                if len(rest) > MAX_LINE_BYTES:
                    most = MAX_LINE_BYTES // 10**6
                    raise Unreadable(
                        f"{self.name} has a line over the limit of {most} MB.",
                        f"{self.name} a une ligne qui dépasse la limite de {most} Mo.",
                    )
                yield tidy(text[:end])
        yield tidy((rest + decode_more(decoder, b"", self.name, final=True)).rstrip("\x1a"))

    def lines(self, progress: tuple[float, float] | None = None) -> Iterator[str]:
        for chunk in self.chunks(progress):
            if chunk:
                yield from (line + "\n" for line in chunk.removesuffix("\n").split("\n"))

    def _detect(self) -> str:
        with self.path.open("rb") as file:
            data = file.read(CHUNK) + file.readline(CHUNK)
            encoding = detect_encoding(data, self.name)
            # The first accent can come after a million lines.
            while encoding == "utf-8" and data and data.isascii():
                self._job.check()
                data = file.read(CHUNK) + file.readline(CHUNK)
                if not data.isascii():
                    encoding = detect_encoding(data, self.name)
        return encoding
