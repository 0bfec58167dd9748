"""A learner for the tests, who presses the tutor's buttons and may look up the answers."""

from datetime import timedelta
from pathlib import Path

from filrouge import ConversationRunner
from filrouge.apps.tutor import bank, rules, saving
from filrouge.apps.tutor.agent import build_app
from filrouge.apps.tutor.grading import example_answer
from filrouge.apps.tutor.readers.gift import read_gift


async def add_gift(store, text, theme="quiz", file="quiz.gift", **options):
    await saving.add_file(store, Path(file), read_gift(text).questions, theme, **options)


def numbered(count):
    return "\n\n".join(f"Question {number}? {{#{number}}}" for number in range(count))


def days_pass(monkeypatch, days):
    later = rules.now() + timedelta(days=days)
    monkeypatch.setattr(rules, "now", lambda: later)


class Learner:
    def __init__(self, store, user="ada", theme="python", model=None, **state):
        self.store, self.theme = store, theme
        self.conv = ConversationRunner(
            build_app(model), store=store, user_id=user, state={"theme": theme, **state}
        )

    async def __aenter__(self):
        await self.conv.__aenter__()
        return self

    async def __aexit__(self, *_):
        await self.conv.close()

    async def call(self, tool, **args):
        return (await self.conv.call(tool, args)).tool_calls[0].result

    async def say(self, message):
        return (await self.conv.turn(message)).response_text

    async def ask(self):
        return await self.call("next_question")

    async def crib(self, correct=True):
        asked = (await self.conv.state())["question"]
        question = await bank.load(self.store, asked["id"], "en")
        return example_answer(question, asked["ticket"], correct)

    async def answer(self, correct):
        return await self.call("answer_question", answer=await self.crib(correct))

    async def play(self, *marks):
        """Each question that was asked, with the outcome of its answer."""
        return [{**await self.ask(), **await self.answer(bool(mark))} for mark in marks]

    async def progress(self):
        return (await self.call("show_progress"))["themes"][self.theme]
