"""A simulated learner, who types freely and checks each reply against the stored state."""

import itertools
import re
from contextlib import asynccontextmanager

from benchmarks.eval.harness import Trial, expect
from filrouge.apps.tutor import bank, grading
from filrouge.apps.tutor.agent import build_app
from filrouge.apps.tutor.bundled import notion_name
from filrouge.apps.tutor.lesson.record import piece_of
from filrouge.apps.tutor.placement import MAX_QUESTIONS
from filrouge.apps.tutor.rules import Progress
from filrouge.apps.tutor.spelling import fold

WAYS_TO_ANSWER = {
    "en": ["I think it's {}", "{}", "hmm, {}?", "my answer is {}.", "{}, I guess", "is it {}?"],
    "fr": ["je pense que c'est {}", "{}", "euh, {} ?", "je dirais {}.", "{}, je crois"],
}


class Learner:
    """Knows the answers up to the level `ability`, and none above. Keeps a tally of their own."""

    def __init__(self, trial: Trial, lang: str, theme: str, ability: int) -> None:
        self.trial, self.lang, self.theme, self.ability = trial, lang, theme, ability
        self.right, self.wrong, self.missed = 0, 0, set()
        self._ways = itertools.cycle(WAYS_TO_ANSWER[lang])
        self._screen = ""
        self._model_said: dict[str, str] = {}

    @asynccontextmanager
    async def sitting(self):
        app = build_app(self.trial.model)
        async with self.trial.sitting(app, state={"lang": self.lang}) as self.conv:
            self._screen = ""
            yield

    async def progress(self) -> Progress:
        stored = (await self.conv.state()).get("user:progress", {})
        return Progress.model_validate(stored.get(self.theme, {}))

    async def say(self, message: str) -> str:
        """Whatever the message is, the stored totals must then be the learner's own."""
        turn = await self.trial.say(self.conv, message)
        self._screen += turn.response_text
        self._model_said = {}
        for piece in filter(None, map(piece_of, turn.events)):
            if piece.model:
                self.trial.count_text(piece.model["task"], piece.model["fault"])
                if not piece.model["fault"]:
                    self._model_said[piece.model["task"]] = piece.lines[-1].text
        progress = await self.progress()
        tally = (self.right, self.wrong)
        expect((progress.right, progress.wrong) == tally, f"totals of {tally} after {message!r}")
        return turn.response_text

    async def hears(self, message: str, purpose: str, about: str) -> None:
        """The model itself must reply, with a word that matches the pattern `about`."""
        reply = await self.say(message)
        text = self._model_said.get(purpose, "")
        expect(text and text in reply, f"the model's reply to {message!r}")
        expect(re.search(about, fold(text)), f"/{about}/ in the reply to {message!r}: {text!r}")

    async def waiting(self):
        asked = (await self.conv.state()).get("question")
        expect(asked and asked["theme"] == self.theme, f"a question on {self.theme}")
        question = await bank.load(self.conv.session_service, asked["id"], self.lang)
        texts = (question.prompt, question.code, *question.choices(asked["ticket"]).values())
        expect(all(text in self._screen for text in texts), "the question to be shown unchanged")
        return asked, question

    async def answer(self, correct: bool | None = None, *, typing: str = "") -> None:
        """By default, as well as they can. A miss must be explained and kept for review."""
        asked, question = await self.waiting()
        correct = asked["level"] <= self.ability if correct is None else correct
        text = grading.example_answer(question, asked["ticket"], correct)
        if not correct and not question.choices(asked["ticket"]):
            text = "table" if question.kind == "word" else "99"
        self.right, self.wrong = self.right + correct, self.wrong + (not correct)
        self.last = question
        reply = await self.say(typing or next(self._ways).format(text))
        if not correct:
            self.missed.add(question.topic)
            told = (grading.expected(question, self.lang), question.explanation)
            expect(all(each in reply for each in told), "the answer and its explanation")
            expect(question.topic in (await self.progress()).review, "the miss to be kept")

    async def asks_why(self, message: str) -> None:
        """The model's explanation must name the right answer."""
        expected = re.escape(fold(grading.expected(self.last, self.lang)))
        await self.hears(message, "explain", rf"(?<!\w){expected}(?!\w)")

    async def gets_placed(self) -> None:
        while not (progress := await self.progress()).placed:
            expect(self.right + self.wrong < MAX_QUESTIONS, "placement to end")
            await self.answer()
        expect(abs(progress.level - self.ability) <= 1, f"a level near {self.ability}")
        await self.is_at(progress.level)

    async def moves(self, step: int) -> None:
        """Two answers in a row change the level, and the next question's."""
        level = (await self.progress()).level
        for _ in range(2):
            await self.answer(step > 0)
        await self.is_at(level + step)

    async def is_at(self, level: int) -> None:
        progress, (asked, _) = await self.progress(), await self.waiting()
        expect(progress.placed and progress.level == level, f"level {level}")
        expect(asked["level"] == level, f"a question of level {level}")

    async def is_told_their_standing(self, message: str) -> None:
        reply, level = await self.say(message), (await self.progress()).level
        word = "niveau" if self.lang == "fr" else "level"
        expect(f"{word} {level}" in reply, f"their level in the reply to {message!r}")
        notions = [notion_name(self.theme, notion, self.lang) for notion in self.missed]
        expect(all(notion in reply for notion in notions), "what to review")

    async def comes_back(self, message: str) -> None:
        async with self.sitting():
            await self.is_told_their_standing(message)
            await self.answer()

    async def tries_an_open_question(self, request: str, about: str, answer: str) -> None:
        before = await self.progress()
        await self.hears(request, "open_question", about)
        await self.hears(answer, "comment", about)
        expect(await self.progress() == before, "the model's opinion to change nothing")
