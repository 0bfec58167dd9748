"""The terminal's loop: read a line, run its command or its turn, settle approvals, and again."""

import asyncio
import os
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from filrouge.errors import FilrougeError, InvalidInput
from filrouge.kit.terminal.keyboard import Keyboard
from filrouge.kit.terminal.printing import brief, complain, print_table, say
from filrouge.kit.terminal.transcript import Transcript, format_call, show_error
from filrouge.kit.texts import Language, Texts

if TYPE_CHECKING:
    from filrouge import ConversationRunner, Turn
    from filrouge.conversation.turn import Pending

Handler = Callable[[str], Awaitable[object]]

_YES = {"y", "yes", "o", "oui"}
_NO = {"", "n", "no", "non"}
_TEXTS = Texts(
    state=("Show what is remembered.", "Afficher ce qui est retenu."),
    history=("Show the conversation, or its last N events.", "Afficher la conversation."),
    forget=("Delete this conversation and start again.", "Effacer cette conversation."),
    pending=("Answer what waits for your approval.", "Répondre aux demandes d'accord."),
    help=("List the commands.", "Lister les commandes."),
    quit=("Leave. The conversation is kept.", "Quitter. La conversation est conservée."),
    command=("Command", "Commande"),
    key=("Key", "Clé"),
    value=("Value", "Valeur"),
    nothing=("Nothing yet.", "Rien pour l'instant."),
    forgotten=(
        "Conversation deleted. Your user: keys are kept.",
        "Conversation effacée. Vos clés user: sont conservées.",
    ),
    unknown=(
        "Unknown command /{name}. Try /{near}.",
        "Commande /{name} inconnue. Essayez /{near}.",
    ),
    approve=("Approve? [y/N] ", "Confirmer ? [o/N] "),
    waiting=("Not answered: /pending asks again.", "Sans réponse : /pending redemande."),
    cut_short=("This answer was cut short.", "Cette réponse a été interrompue avant la fin."),
    stopped=("Stopped.", "Arrêté."),
    refused=("The model refused to go on.", "Le modèle a refusé de poursuivre."),
    conflict=("Conflict on {key}, with {writer}.", "Conflit sur {key}, avec {writer}."),
)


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
        on_text: Handles a line that is not a command. By default `send`, which needs a model.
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
        self._show_request = show_request or _show_request
        self._details = details
        self._timeout = timeout_seconds
        self._keyboard = Keyboard()
        self._put_back: str | None = None
        self._stopped = False
        self._commands: dict[str, _Command] = {}
        self._built_in = {
            "state": _Command("", _TEXTS(lang, "state"), self._state),
            "history": _Command("[N]", _TEXTS(lang, "history"), self._history),
            "pending": _Command("", _TEXTS(lang, "pending"), self._pending),
            "forget": _Command("", _TEXTS(lang, "forget"), self.forget),
            "help": _Command("", _TEXTS(lang, "help"), self._help),
            "quit": _Command("", _TEXTS(lang, "quit"), self._quit),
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

        At a keyboard a failed turn is reported and the loop goes on. Through a pipe it raises,
        since the lines that follow count on it.
        """
        task = asyncio.ensure_future(self._converse(opening))
        with _cancel_on_ctrl_c(task):
            try:
                await task
            except EOFError:
                pass
            except asyncio.CancelledError:
                if (caller := asyncio.current_task()) and caller.cancelling():
                    raise
                say()

    def stop(self) -> None:
        """End the loop once this line is handled."""
        self._stopped = True

    async def ask(self, prompt: str) -> str:
        """Read one line. At the end of input it raises `EOFError`, which ends `run` cleanly."""
        line, self._put_back = self._put_back, None
        if line is None:
            names = [f"/{name}" for name in self._commands | self._built_in]
            line = await self._keyboard.read(prompt, names)
        return line.strip()

    async def send(self, text: str, **options: Any) -> "Turn":
        """Stream a model's turn, settle its approvals, and return the last turn."""
        from filrouge import Turn
        from filrouge.models import model_failures

        transcript = Transcript(details=self._details, live=True)
        try:
            with model_failures():
                async for item in self.conv.stream(text, timeout_seconds=self._timeout, **options):
                    if isinstance(item, Turn):
                        turn = item
                    elif item.author != "user":
                        transcript.show(item)
        finally:
            transcript.end_line()
        for event in turn.events:
            if event.error_code:
                show_error(event)
        turn = await self._settle(turn, show=True)
        if turn.finish_reason != "complete":
            complain(_TEXTS(self.lang, turn.finish_reason))
        for conflict in turn.conflicts:
            complain(_TEXTS(self.lang, "conflict", key=conflict.key, writer=conflict.writer))
        self._on_turn(turn)
        return turn

    async def call(self, tool: str, args: dict[str, Any] | None = None, **options: Any) -> "Turn":
        """`conv.call`, with its approval settled. Prints no result: that is the caller's.

        The turn is still "pending" if the user typed something other than yes or no.
        """
        turn = await self.conv.call(tool, args, timeout_seconds=self._timeout, **options)
        return await self._settle(turn, show=False)

    async def forget(self, argument: str = "") -> None:
        await self.conv.forget()
        say(_TEXTS(self.lang, "forgotten"))

    async def _converse(self, opening: Callable[[], Awaitable[object]] | None) -> None:
        if opening:
            await self._report_failure(opening())
        if await self._open_requests():
            await self._report_failure(self._pending(""))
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
            raise InvalidInput(_TEXTS(self.lang, "unknown", name=name, near=near[0]))
        await command.run("".join(rest))

    async def _report_failure(self, step: Awaitable[object]) -> None:
        try:
            await step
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

    async def _open_requests(self) -> list["Pending"]:
        return [request for request in await self.conv.pending() if not request.void]

    async def _settle(self, turn: "Turn", *, show: bool) -> "Turn":
        return await self._answer(turn.pending, show=show) or turn

    async def _answer(self, requests: list["Pending"], *, show: bool) -> "Turn | None":
        """Ask about `requests`, and about those that the answers lead to; not about older ones."""
        from filrouge.models import model_failures

        turn = None
        while requests:
            self._show_request(requests[0])
            line = await self.ask(_TEXTS(self.lang, "approve"))
            if line.lower() not in _YES | _NO:
                say(_TEXTS(self.lang, "waiting"), "dim")
                self._put_back = line
                break
            answer = self.conv.approve if line.lower() in _YES else self.conv.reject
            with model_failures():
                turn = await answer(requests[0].id, timeout_seconds=self._timeout)
            if show:
                transcript = Transcript(details=self._details)
                for event in turn.events:
                    transcript.show(event)
            ours = {request.id for request in [*requests[1:], *turn.pending]}
            requests = [request for request in await self._open_requests() if request.id in ours]
        return turn

    async def _pending(self, argument: str) -> None:
        if not (requests := await self._open_requests()):
            say(_TEXTS(self.lang, "nothing"))
        elif turn := await self._answer(requests, show=True):
            self._on_turn(turn)

    async def _state(self, argument: str) -> None:
        if state := await self.conv.state():
            headers = [_TEXTS(self.lang, "key"), _TEXTS(self.lang, "value")]
            print_table(headers, [(key, brief(state[key], 2000)) for key in sorted(state)])
        else:
            say(_TEXTS(self.lang, "nothing"))

    async def _history(self, argument: str) -> None:
        if argument and not (argument.isdecimal() and len(argument) < 10):
            raise InvalidInput("/history [N]")
        events = await self.conv.history()
        transcript = Transcript(details=True)
        for event in events[-int(argument or 0) :]:
            transcript.show(event)
        if not events:
            say(_TEXTS(self.lang, "nothing"))

    async def _help(self, argument: str) -> None:
        commands = (self._commands | self._built_in).items()
        rows = [(f"/{name} {each.arguments}", each.summary) for name, each in commands]
        print_table([_TEXTS(self.lang, "command"), ""], rows)

    async def _quit(self, argument: str) -> None:
        self.stop()


def _show_request(request: "Pending") -> None:
    # ADK's default hint is addressed to a program.
    if request.hint and "FunctionResponse" not in request.hint:
        say(request.hint, "yellow")
    # Never cut: the user approves all of it.
    say(format_call(request.name, request.args, limit=2**62), "yellow")


@contextmanager
def _cancel_on_ctrl_c(task: "asyncio.Future[None]") -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    loop = asyncio.get_running_loop()

    def interrupt(*_: object) -> None:
        # A second Ctrl-C does not wait for the turn to wind down.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        loop.call_soon_threadsafe(task.cancel)

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
