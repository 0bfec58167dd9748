"""A lesson in the terminal."""

from typing import Any

from filrouge import ConversationRunner, Store
from filrouge.apps.tutor import bank, grading
from filrouge.apps.tutor.cli import display
from filrouge.apps.tutor.cli.display import TEXTS
from filrouge.apps.tutor.texts import TEXTS as TUTOR_TEXTS
from filrouge.errors import InvalidInput
from filrouge.kit.terminal import Terminal, say
from filrouge.kit.texts import Language

_LEAVING = ("quit", "exit", "quitter")


class Lesson:
    def __init__(
        self,
        conv: ConversationRunner,
        store: Store,
        user: str,
        theme: str,
        lang: Language,
        *,
        has_model: bool,
    ) -> None:
        self._conv = conv
        self._store = store
        self._user = user
        self._theme = theme
        self._lang = lang
        self._has_model = has_model
        self._terminal = Terminal(conv, lang=lang, on_text=self._read)
        for name, arguments, handler in [
            ("next", "", self._ask),
            ("answer", "TEXT", self._answer),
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
        await self._greet()
        for correct in marks:
            await self._ask()
            if not (answer := await self._example_answer(correct)):
                break
            say(f"> {answer}", "bold")
            display.verdict(await self._call("answer_question", answer=answer), self._lang)
        say()
        await self._show_progress()

    async def _open(self) -> None:
        await self._greet()
        say(TEXTS(self._lang, "commands"), "dim")
        if self._has_model:
            await self._say(TEXTS(self._lang, "start"))
        else:
            say(TUTOR_TEXTS(self._lang, "no_model"), "dim")
            await self._ask()

    async def _greet(self) -> None:
        display.greeting(self._user, self._theme, await self._call("show_progress"), self._lang)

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
            await (self._say if self._has_model else self._answer)(line)

    async def _call(self, tool: str, **args: object) -> dict[str, Any]:
        turn = await self._terminal.call(tool, args)
        result = turn.tool_calls[-1].result or {}
        if "error" in result:
            raise InvalidInput(result["error"])
        return result

    async def _say(self, text: str) -> None:
        await self._terminal.send(text)
        self._theme = (await self._conv.state()).get("theme", self._theme)

    async def _ask(self, theme: str = "") -> None:
        result = await self._call("next_question", theme=theme or self._theme)
        if result.get("finished"):
            say(result["message"], "green")
        else:
            self._theme = result["theme"]
            display.question(result, self._lang)

    async def _answer(self, text: str) -> None:
        turn = await self._terminal.call("answer_question", {"answer": text})
        result = turn.tool_calls[-1].result or {}
        if "error" in result:
            say(result["error"], "yellow")
        else:
            display.verdict(result, self._lang)
        if "question" not in await self._conv.state():
            await self._ask()

    async def _change_theme(self, name: str) -> None:
        if name:
            await self._ask(name)
        else:
            display.themes((await self._call("list_themes"))["themes"], self._lang)

    async def _set_level(self, number: str) -> None:
        level = int(number) if number in ("1", "2", "3", "4", "5") else 0
        await self._call("set_level", theme=self._theme, level=level)
        say(TEXTS(self._lang, "level_set", level=level))

    async def _show_progress(self, _: str = "") -> None:
        display.progress(await self._call("show_progress"), self._lang)

    async def _forget(self, _: str) -> None:
        await self._terminal.forget()
        await self._ask()
