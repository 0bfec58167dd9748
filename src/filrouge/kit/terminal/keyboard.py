"""Lines of input, from a keyboard with editing or from a pipe, without blocking the loop."""

import asyncio
import concurrent.futures
import sys
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from filrouge.kit.terminal.printing import clean, say

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession


class Keyboard:
    """The source of the user's lines."""

    def __init__(self) -> None:
        self.interactive = sys.stdin.isatty()
        self._editor: PromptSession[str] | None = None
        self._unread = bytearray()
        self._ended = False

    async def read(self, prompt: str, completions: Iterable[str] = ()) -> str:
        """The next line. Raises `EOFError` at the end of input or on Ctrl-C, and ever after."""
        if self._ended:
            raise EOFError
        try:
            if self.interactive and sys.stdout.isatty():
                return await self._edit(prompt, completions)
            if self.interactive:
                say(prompt, end="", stderr=True)
            line = await self._next_line()
        except EOFError:
            self._ended = True
            raise
        if not self.interactive:
            say(prompt + line, "bold")
        return line

    async def _edit(self, prompt: str, completions: Iterable[str]) -> str:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.shortcuts import CompleteStyle

        # The other styles complete in the background, so a quick Enter would overtake Tab.
        self._editor = self._editor or PromptSession(
            complete_style=CompleteStyle.READLINE_LIKE,
            reserve_space_for_menu=0,
            interrupt_exception=EOFError,
        )
        completer = WordCompleter(list(completions), sentence=True)
        return await self._editor.prompt_async(
            [("bold", clean(prompt))], completer=completer, handle_sigint=False
        )

    async def _next_line(self) -> str:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            chunk = await _read_chunk()
            if not chunk and not self._unread:
                raise EOFError
            self._unread += chunk or b"\n"
        line = bytes(self._unread[:end]).removesuffix(b"\r")
        del self._unread[: end + 1]
        try:
            return line.decode("utf-8-sig")
        except UnicodeDecodeError:
            return line.decode("cp1252", "replace")


async def _read_chunk() -> bytes:
    # A daemon thread on the unbuffered file: neither it nor a lock of its can hold up the exit.
    source = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    chunk: concurrent.futures.Future[bytes] = concurrent.futures.Future()
    chunk.set_running_or_notify_cancel()

    def read() -> None:
        try:
            chunk.set_result(source.read(65536))
        except (OSError, ValueError):  # the terminal has gone
            chunk.set_result(b"")

    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(chunk)
