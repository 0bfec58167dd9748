"""A lesson in the terminal."""

from typing import Any

from filrouge import ConversationRunner, Store, Turn
from filrouge.apps.tutor import bank, grading, wording
from filrouge.apps.tutor.cli import display
from filrouge.apps.tutor.cli.display import TEXTS
from filrouge.apps.tutor.lesson.record import piece_of
from filrouge.apps.tutor.texts import TEXTS as TUTOR_TEXTS
from filrouge.errors import InvalidInput
from filrouge.kit.terminal import Terminal, say
from filrouge.kit.texts import Language, choose_language

_LEAVING = ("quit", "exit", "quitter")


class Lesson:
    def __init__(
        self,
        conv: ConversationRunner,
        store: Store,
        user: str,
        lang: Language,
        *,
        has_model: bool,
    ) -> None:
        self._conv = conv
        self._store = store
        self._user = user
        self._lang = lang
        self._has_model = has_model
        self._terminal = Terminal(conv, lang=lang, on_text=self._read)
        for name, arguments, handler in [
            ("next", "", self._ask),
            ("answer", "TEXT", self._answer),
            ("skip", "", self._skip),
            ("theme", "[NAME]", self._change_theme),
            ("level", "N", self._set_level),
            ("progress", "", self._show_progress),
            ("forget", "", self._forget),
        ]:
            self._terminal.command(name, arguments, TEXTS(lang, f"help_{name}"))(handler)

    async def run(self) -> None:
        await self._terminal.run(self._open)

    async def play(self, marks: list[bool]) -> None:
        """Answer one question for each mark, rightly or wrongly."""
        display.show(wording.greeting(self._user, await self._call("show_progress"), self._lang))
        for correct in marks:
            await self._ask()
            if not (answer := await self._example_answer(correct)):
                break
            say(f"> {answer}", "bold")
            result = await self._call("answer_question", answer=answer)
            display.show(wording.verdict(result, self._lang))
            if result["correct"] is None:
                say(f"> {TEXTS(self._lang, 'no')}", "bold")
                result = await self._call("answer_question", answer="no")
                display.show(wording.verdict(result, self._lang))
        say()
        await self._show_progress()

    async def _open(self) -> None:
        say(TEXTS(self._lang, "commands"), "dim")
        if not self._has_model:
            say(TUTOR_TEXTS(self._lang, "no_model"), "dim")
        await self._say(TEXTS(self._lang, "start"))

    async def _example_answer(self, correct: bool) -> str:
        asked = (await self._conv.state()).get("question")
        question = await bank.load(self._store, asked["id"], self._lang) if asked else None
        return (
            grading.example_answer(question, asked["ticket"], correct) if asked and question else ""
        )

    async def _read(self, line: str) -> None:
        # Someone who forgets the slash must not be marked wrong for wanting to leave.
        if line.lower() in _LEAVING and line.lower() != (await self._example_answer(True)).lower():
            self._terminal.stop()
        else:
            await self._say(line)

    async def _call(self, tool: str, **args: object) -> dict[str, Any]:
        turn = await self._terminal.call(tool, args)
        result = turn.tool_calls[-1].result or {}
        if "error" in result:
            raise InvalidInput(result["error"])
        return result

    async def _say(self, text: str) -> None:
        """Print each piece of the reply as it comes, so that a verdict waits for no model."""
        aside = False
        async for item in self._conv.stream(text):
            if not isinstance(item, Turn) and (piece := piece_of(item)):
                display.show(piece.lines)
                if piece.lines == [wording.Line(TUTOR_TEXTS(self._lang, "goodbye"))]:
                    self._terminal.stop()
                # A question, like a reminder, ends with a dim line that says what to type.
                aside = bool(piece.model) or (aside and piece.lines[-1].style != "dim")
        state = await self._conv.state()
        self._lang = choose_language(state.get("lang") or self._lang)
        if aside and (asked := state.get("question")) and not asked.get("revealed"):
            say(TEXTS(self._lang, "still_waiting"), "dim")

    async def _ask(self, theme: str = "") -> None:
        display.show(wording.question(await self._call("next_question", theme=theme), self._lang))

    async def _skip(self, _: str) -> None:
        display.show(wording.question(await self._call("skip_question"), self._lang))

    async def _answer(self, text: str) -> None:
        turn = await self._terminal.call("answer_question", {"answer": text})
        result = turn.tool_calls[-1].result or {}
        if "error" in result:
            say(result["error"], "yellow")
        else:
            display.show(wording.verdict(result, self._lang))
        if "question" not in await self._conv.state():
            await self._ask()

    async def _change_theme(self, name: str) -> None:
        if name:
            await self._ask(name)
        else:
            display.themes((await self._call("list_themes"))["themes"], self._lang)

    async def _set_level(self, number: str) -> None:
        level = int(number) if number in ("1", "2", "3", "4", "5") else 0
        theme = (await self._conv.state()).get("theme", bank.DEFAULT_THEME)
        await self._call("set_level", theme=theme, level=level)
        say(TUTOR_TEXTS(self._lang, "level_set", level=level))
        if "question" not in await self._conv.state():
            await self._ask()

    async def _show_progress(self, _: str = "") -> None:
        display.progress(await self._call("show_progress"), self._lang)

    async def _forget(self, _: str) -> None:
        theme = (await self._conv.state()).get("theme", "")
        await self._terminal.forget()
        await self._ask(theme)
