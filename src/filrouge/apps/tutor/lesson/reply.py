"""One reply of the tutor, as it is being made."""

from typing import Any

from google.adk.agents import Context
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.genai import types

from filrouge.apps.tutor import wording
from filrouge.apps.tutor.lesson.record import Piece, whole_metadata
from filrouge.apps.tutor.texts import TEXTS
from filrouge.apps.tutor.wording import Line
from filrouge.kit.texts import Language


class Reply:
    """Makes its events. What was written through `context` goes with the next one."""

    def __init__(self, invocation: InvocationContext, lang: Language) -> None:
        self.invocation, self.lang = invocation, lang
        self.context = Context(invocation)
        self.pieces: list[Piece] = []

    def text(self, key: str, /, **values: object) -> str:
        return TEXTS(self.lang, key, **values)

    def say(self, key: str, style: str = "", /, **values: object) -> Event:
        return self.add(Piece([Line(self.text(key, **values), style)]))

    def show(self, lines: list[Line], tool: str, result: dict[str, Any], **args: object) -> Event:
        return self.add(Piece(lines, step={"name": tool, "args": args, "result": result}))

    def add(self, piece: Piece) -> Event:
        self.pieces.append(piece)
        return self.event(custom_metadata=piece.metadata())

    def whole(self) -> Event:
        """The pieces so far, as one text."""
        pieces, self.pieces = [piece for piece in self.pieces if piece.lines], []
        text = "\n\n".join(wording.markdown(piece.lines) for piece in pieces)
        told = [line for piece in pieces if not piece.is_question for line in piece.lines]
        recap = " ".join(line.text for line in told if line.style != "dim")
        recap = recap or self.text("here_is_one")
        return self.event(
            content=types.ModelContent(text),
            custom_metadata=whole_metadata("" if recap == text else recap),
        )

    def event(self, **fields: Any) -> Event:
        actions, self.context = self.context.actions, Context(self.invocation)
        agent = self.invocation.agent
        return Event(
            invocation_id=self.invocation.invocation_id,
            author=agent.name if agent else "",
            branch=self.invocation.branch,
            actions=actions,
            **fields,
        )
