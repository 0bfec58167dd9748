"""The commands that go back over conversations: /retry, /edit, /rename and /conversations."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from filrouge.errors import InvalidInput
from filrouge.kit.terminal.printing import print_table, say
from filrouge.kit.terminal.questions import StartTurn
from filrouge.kit.terminal.texts import TEXTS
from filrouge.kit.terminal.transcript import speech
from filrouge.kit.texts import Language

if TYPE_CHECKING:
    from filrouge import ConversationRunner


@dataclass(frozen=True)
class Revising:
    """Each method is a command's handler. `take_turn` runs a turn, and shows it."""

    conv: "ConversationRunner"
    lang: Language
    take_turn: Callable[[StartTurn], Awaitable[object]]

    async def retry(self, argument: str) -> None:
        conv = self.conv
        await self.take_turn(conv.resume if await conv.unfinished() else conv.regenerate)

    async def edit(self, argument: str) -> None:
        sent = [e for e in await self.conv.history() if e.author == "user" and speech(e)]
        numbered = {str(number): event for number, event in enumerate(sent, 1)}
        number, _, text = argument.partition(" ")
        if not sent:
            say(TEXTS(self.lang, "nothing"))
        elif not argument:
            print_table(["N", "Message"], [(n, speech(e)[:200]) for n, e in numbered.items()])
        elif number in numbered and text.strip():
            turn_id = numbered[number].invocation_id
            await self.take_turn(partial(self.conv.edit, turn_id, text.strip()))
        else:
            raise InvalidInput(TEXTS(self.lang, "edit_usage"))

    async def rename(self, argument: str) -> None:
        await self.conv.rename(argument)
        say(TEXTS(self.lang, "renamed"))

    async def conversations(self, argument: str) -> None:
        rows = [
            (
                each.session_id + (" *" if each.session_id == self.conv.session_id else ""),
                f"{datetime.fromtimestamp(each.updated).astimezone():%Y-%m-%d %H:%M}",
                each.title,
                None if each.excerpt == each.title else each.excerpt,
            )
            for each in await self.conv.conversations(argument)
        ]
        if rows:
            print_table(["Conversation", "Date", TEXTS(self.lang, "title"), ""], rows)
        else:
            say(TEXTS(self.lang, "no_match" if argument else "nothing"))
