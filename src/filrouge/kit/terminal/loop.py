"""The terminal's loop: read a line, run its command or its turn, settle approvals, and again."""

import asyncio
import os
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Any

from filrouge.errors import FilrougeError, InvalidInput
from filrouge.kit.terminal.keyboard import Keyboard
from filrouge.kit.terminal.printing import brief, complain, print_table, say
from filrouge.kit.terminal.questions import LeftOpen, Questions, StartTurn, show_pending
from filrouge.kit.terminal.revising import Revising
from filrouge.kit.terminal.texts import TEXTS
from filrouge.kit.terminal.transcript import Transcript, show_error, show_history
from filrouge.kit.texts import Language

if TYPE_CHECKING:
    from filrouge import ConversationRunner, Pending, Turn

Handler = Callable[[str], Awaitable[object]]

# A call's result and a credential seldom come from the keyboard, so only /pending asks for them.
_ASKED_AT_ONCE = ("confirmation", "input")


@dataclass(frozen=True)
class _Command:
    """A slash command."""

    arguments: str
    summary: str
    run: Handler


class Terminal:
    """A conversation in a terminal or through a pipe.

    Args:
        conv: The conversation.
        lang: The language of the fixed texts.
        on_text: Handles a line that is not a command. By default `send`, which needs a model,
            and brings /retry and /edit with it.
        on_turn: Called with each turn that `send` or a resumed approval ends in.
        show_request: Prints a request for approval (an item of `turn.pending`) before the
            question is asked. By default its hint and its call.
        details: Whether a model's tool calls and state changes are shown.
        timeout_seconds: For each turn.
    """

    def __init__(
        self,
        conv: "ConversationRunner",
        *,
        lang: Language = "en",
        on_text: Handler | None = None,
        on_turn: Callable[["Turn"], object] | None = None,
        show_request: Callable[["Pending"], object] | None = None,
        details: bool = True,
        timeout_seconds: float = 120,
    ) -> None:
        self.conv = conv
        self.lang = lang
        self.prompt = "> "
        self._on_text = on_text or self.send
        self._on_turn = on_turn or (lambda turn: None)
        self._show_request = show_request or show_pending
        self._details = details
        self._timeout = timeout_seconds
        self._keyboard = Keyboard()
        self._put_back: str | None = None
        self._stopped = self._is_reading = False
        self._step: asyncio.Task[object] | None = None  # the line that is being handled
        self._questions = Questions(conv, lang, self.ask)
        self._commands: dict[str, _Command] = {}
        revising = Revising(conv, lang, self._take_turn)
        built_in: list[tuple[str, str, Handler]] = [
            ("state", "", self._state),
            ("history", "[N]", self._history),
            ("pending", "", self._pending),
            ("retry", "", revising.retry),
            ("edit", "[N TEXT]", revising.edit),
            ("rename", "TITLE", revising.rename),
            ("conversations", "[WORDS]", revising.conversations),
            ("forget", "", self.forget),
            ("help", "", self._help),
            ("quit", "", self._quit),
        ]
        self._built_in = {
            name: _Command(arguments, TEXTS(lang, name), handler)
            for name, arguments, handler in built_in
            if on_text is None or name not in ("retry", "edit")
        }

    def command(self, name: str, arguments: str, summary: str) -> Callable[[Handler], Handler]:
        """Register `/name`, or replace a built-in one. The handler gets the rest of the line.

        It may raise `InvalidInput`: the message is shown, and the loop goes on.
        """

        def register(handler: Handler) -> Handler:
            self._built_in.pop(name, None)
            self._commands[name] = _Command(arguments, summary, handler)
            return handler

        return register

    async def run(self, opening: Callable[[], Awaitable[object]] | None = None) -> None:
        """Run `opening`, then converse until `/quit`, `stop`, Ctrl-C or the end of input.

        At a keyboard, Ctrl-C during a turn only stops that turn, and a failed one is reported.
        Through a pipe the first ends the loop and the second raises: later lines count on the turn.
        """
        task = asyncio.ensure_future(self._converse(opening))
        with _on_ctrl_c(partial(self._interrupt, task)):
            try:
                await task
            except EOFError:
                pass
            except asyncio.CancelledError:
                if (caller := asyncio.current_task()) and caller.cancelling():
                    raise
                say()

    def _interrupt(self, whole: "asyncio.Future[None]") -> bool:
        from filrouge.conversation.unfinished import BY_USER

        step = self._step
        if step and self._keyboard.interactive and not (self._is_reading or step.cancelling()):
            step.cancel(BY_USER)
            return True
        whole.cancel(BY_USER)
        return False

    def stop(self) -> None:
        """End the loop once this line is handled."""
        self._stopped = True

    async def ask(self, prompt: str) -> str:
        """Read one line. At the end of input it raises `EOFError`, which ends `run` cleanly."""
        line, self._put_back = self._put_back, None
        if line is None:
            names = [f"/{name}" for name in self._commands | self._built_in]
            self._is_reading = True
            try:
                line = await self._keyboard.read(prompt, names)
            finally:
                self._is_reading = False
        return line.strip()

    async def send(self, text: str, **options: Any) -> "Turn":
        """Stream a model's turn, settle its approvals, and return the last turn."""
        return await self._take_turn(partial(self.conv.turn, text, **options))

    async def _take_turn(self, start: StartTurn) -> "Turn":
        turn = await self._settle(await self._shown(start), show=True)
        self._on_turn(turn)
        return turn

    async def _shown(self, start: StartTurn) -> "Turn":
        from filrouge.models import model_failures

        transcript = Transcript(details=self._details, live=True)
        try:
            with model_failures():
                turn = await start(timeout_seconds=self._timeout, on_event=transcript.show)
        finally:
            transcript.end_line()
        for event in turn.events if turn.status != "stopped" else ():
            if event.error_code:
                show_error(event)
        if turn.finish_reason != "complete":
            complain(TEXTS(self.lang, turn.finish_reason))
        if turn.recall_warning:
            complain(turn.recall_warning)
        for conflict in turn.conflicts:
            complain(TEXTS(self.lang, "conflict", key=conflict.key, writer=conflict.writer))
        return turn

    async def call(self, tool: str, args: dict[str, Any] | None = None, **options: Any) -> "Turn":
        """`conv.call`, with its approval settled. Prints no result: that is the caller's.

        The turn is still "pending" if the user typed something other than yes or no.
        """
        turn = await self.conv.call(tool, args, timeout_seconds=self._timeout, **options)
        return await self._settle(turn, show=False)

    async def forget(self, argument: str = "") -> None:
        await self.conv.forget()
        say(TEXTS(self.lang, "forgotten"))

    async def _converse(self, opening: Callable[[], Awaitable[object]] | None) -> None:
        if opening:
            await self._report_failure(opening())
        if self._keyboard.interactive and "retry" in self._built_in:
            ending = await self.conv.unfinished()
            if ending and ending.by != "user":
                say(TEXTS(self.lang, "unfinished", cause=ending.message), "dim")
        if requests := self._asked_at_once(await self._open_requests()):
            await self._report_failure(self._answer_open(requests))
        while not self._stopped:
            if line := await self.ask(self.prompt):
                await self._report_failure(self._handle(line))

    async def _handle(self, line: str) -> None:
        word, *rest = line.split(maxsplit=1)
        name = word[1:].lower()
        # "/etc/hosts is missing" is a sentence.
        if not word.startswith("/") or not name.replace("-", "_").isidentifier():
            await self._on_text(line)
            return
        commands = {"exit": self._built_in.get("quit")} | self._commands | self._built_in
        if (command := commands.get(name)) is None:
            near = get_close_matches(name, commands, n=1) or ["help"]
            raise InvalidInput(TEXTS(self.lang, "unknown", name=name, near=near[0]))
        await command.run("".join(rest))

    async def _report_failure(self, step: Awaitable[object]) -> None:
        self._step = asyncio.ensure_future(step)
        try:
            await self._step
        except asyncio.CancelledError:
            if (whole := asyncio.current_task()) and whole.cancelling():
                raise
            say(TEXTS(self.lang, "stopped"), "dim")
        except (EOFError, BrokenPipeError):
            raise
        except InvalidInput as error:
            complain(error)
        except Exception as error:
            if os.environ.get("FILROUGE_DEBUG"):
                raise
            message = str(error)
            if not isinstance(error, FilrougeError):
                message = f"{type(error).__name__}: {error} (FILROUGE_DEBUG=1 shows where)"
            if not self._keyboard.interactive:
                raise FilrougeError(message) from error
            complain(message)
        finally:
            self._step = None

    async def _open_requests(self) -> list["Pending"]:
        return [request for request in await self.conv.pending() if not request.void]

    def _asked_at_once(self, requests: list["Pending"]) -> list["Pending"]:
        for request in requests:
            if request.kind not in _ASKED_AT_ONCE:
                say(TEXTS(self.lang, "waits", name=request.name), "dim")
        return [request for request in requests if request.kind in _ASKED_AT_ONCE]

    async def _settle(self, turn: "Turn", *, show: bool) -> "Turn":
        return await self._answer(self._asked_at_once(turn.pending), show=show) or turn

    async def _answer(self, requests: list["Pending"], *, show: bool) -> "Turn | None":
        """Ask about `requests`, and about those that the answers lead to; not about older ones."""
        turn = None
        while requests:
            try:
                turn = await self._answer_one(requests[0], show=show)
            except LeftOpen as other:
                say(TEXTS(self.lang, "waiting"), "dim")
                self._put_back = other.line or None
                break
            ours = {request.id for request in [*requests[1:], *self._asked_at_once(turn.pending)]}
            requests = [request for request in await self._open_requests() if request.id in ours]
        return turn

    async def _answer_one(self, request: "Pending", *, show: bool) -> "Turn":
        from filrouge.conversation.responses import UnfitResponse
        from filrouge.models import model_failures

        (self._show_request if request.kind == "confirmation" else show_pending)(request)
        while True:
            start = await self._questions.answer_to(request)
            try:
                if show:
                    return await self._shown(start)
                with model_failures():
                    return await start(timeout_seconds=self._timeout)
            except UnfitResponse as error:
                complain(error)

    async def _answer_open(self, requests: list["Pending"]) -> None:
        if turn := await self._answer(requests, show=True):
            self._on_turn(turn)

    async def _pending(self, argument: str) -> None:
        if requests := await self._open_requests():
            await self._answer_open(requests)
        else:
            say(TEXTS(self.lang, "nothing"))

    async def _state(self, argument: str) -> None:
        if state := await self.conv.state():
            headers = [TEXTS(self.lang, "key"), TEXTS(self.lang, "value")]
            print_table(headers, [(key, brief(state[key], 2000)) for key in sorted(state)])
        else:
            say(TEXTS(self.lang, "nothing"))

    async def _history(self, argument: str) -> None:
        if argument and not (argument.isdecimal() and len(argument) < 10):
            raise InvalidInput("/history [N]")
        events = await self.conv.history()
        show_history(events[-int(argument or 0) :], self.lang)
        if not events:
            say(TEXTS(self.lang, "nothing"))

    async def _help(self, argument: str) -> None:
        commands = (self._commands | self._built_in).items()
        rows = [(f"/{name} {each.arguments}", each.summary) for name, each in commands]
        print_table([TEXTS(self.lang, "command"), ""], rows)

    async def _quit(self, argument: str) -> None:
        self.stop()


@contextmanager
def _on_ctrl_c(interrupt: Callable[[], bool]) -> Iterator[None]:
    """`interrupt` returns whether the program goes on."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        # A second Ctrl-C waits neither for a blocked loop nor for the exit.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        loop.call_soon_threadsafe(deliver)

    def deliver() -> None:
        if interrupt():
            signal.signal(signal.SIGINT, handle)

    previous = signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
