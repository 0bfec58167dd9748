"""The tutor's turn: Python reads the message, takes the lesson's step, and may ask the model."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from google.adk.agents import LlmAgent
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event

from filrouge.apps.tutor import bank, grading, wording
from filrouge.apps.tutor.bundled import notion_name
from filrouge.apps.tutor.bundled.glossary import definitions
from filrouge.apps.tutor.lesson import intents, tasks
from filrouge.apps.tutor.lesson.answers import Waiting
from filrouge.apps.tutor.lesson.intents import Intent
from filrouge.apps.tutor.lesson.prompts import PROMPTS
from filrouge.apps.tutor.lesson.record import Piece, piece_of
from filrouge.apps.tutor.lesson.reply import Reply
from filrouge.apps.tutor.lesson.speaking import is_rested, speak_in
from filrouge.apps.tutor.lesson.vetting import gives_away, language_of
from filrouge.apps.tutor.lesson.voice import Speech
from filrouge.apps.tutor.marking import MAX_ANSWER
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.rules import Progress
from filrouge.apps.tutor.state import (
    CHOSEN_LANG,
    GREETED,
    LANG,
    LAST_ANSWER,
    MODEL_QUESTION,
    PROGRESS,
    QUESTION,
    THEME,
    LastAnswer,
)
from filrouge.apps.tutor.tools import Tools
from filrouge.apps.tutor.waiting import waiting_question
from filrouge.apps.tutor.wording import Line
from filrouge.kit.requests import text_of
from filrouge.kit.texts import Language

Events = AsyncGenerator[Event, None]
Step = Callable[[Intent], Events]

_NOTIONS_TOLD = 5


class Leader:
    """Leads one turn. Each step is a generator of events, which are stored before it goes on."""

    def __init__(
        self, agent: LlmAgent, invocation: InvocationContext, tools: Tools, *, has_model: bool
    ) -> None:
        self._agent, self._tools, self._has_model = agent, tools, has_model
        self._message = text_of(invocation.user_content).strip()
        self._reply = Reply(invocation, "en")
        self._reply.lang = tools.lang(self._reply.context)
        self._waiting: Waiting | None = None
        self._is_back = False

    async def turn(self) -> Events:
        reply = self._reply
        intent = await self._understand()
        for step in (self._greet, self._step_for(intent)):
            async with aclosing(step(intent)) as events:
                async for event in events:
                    yield event
        yield reply.whole()

    async def _understand(self) -> Intent:
        reply, context = self._reply, self._reply.context
        asked = waiting_question(context)
        if asked and (question := await bank.load_as_shown(context, asked, reply.lang)):
            self._waiting = Waiting(question, asked.ticket, asked.theme, asked.revealed)
        if not 0 < len(self._message) <= MAX_ANSWER:
            return Intent("remark" if self._message and self._waiting else "question")
        is_open = not self._waiting and bool(MODEL_QUESTION.get(context))
        themes = await bank.theme_names(context)
        intent = intents.read(self._message, self._waiting, themes, open_question=is_open)
        # The question on their screen was spent or withdrawn, and this may be its answer.
        is_aimed = intent.kind in ("remark", "give_up") or (
            intent.kind == "question" and len(self._message.split()) <= 2
        )
        if QUESTION.get(context) and not self._waiting and is_aimed:
            return Intent("lapsed")
        # Until the first answer, the learner's words set the language, unless it was chosen.
        is_set = LANG.get(context) or CHOSEN_LANG.get(context) or LAST_ANSWER.get(context)
        is_free = intent.kind != "answer" and not is_set
        lang = language_of(self._message) if is_free else None
        if intent.kind == "language":
            lang = "fr" if intent.text == "fr" else "en"
            CHOSEN_LANG.set(context, lang)
        if lang and (lang != reply.lang or intent.kind == "language"):
            reply.lang = lang
            LANG.set(context, lang)
        return intent

    def _step_for(self, intent: Intent) -> Step:
        steps: dict[str, Step] = {
            "answer": self._answer,
            "give_up": self._answer,
            "show": self._answer,
            "lapsed": self._answer,
            "why": self._explain,
            "hint": self._hint,
            "level": self._change_level,
            "easier": self._change_level,
            "harder": self._change_level,
            "progress": self._inform,
            "themes": self._inform,
            "goodbye": self._inform,
            "hesitation": self._inform,
            "open_question": self._ask_open_question,
            "greeting": self._hello,
            "question": self._chat,
            "remark": self._chat,
        }
        return steps.get(intent.kind, self._go_on)

    @property
    def _theme(self) -> str:
        """The conversation's, else the one in which the learner last answered."""
        themes = PROGRESS.get(self._reply.context)
        answered = {p.last_answer: name for name, p in themes.items() if p.last_answer}
        latest = answered[max(answered)] if answered else next(iter(themes), bank.DEFAULT_THEME)
        return THEME.get(self._reply.context) or latest

    def _progress(self, theme: str = "") -> Progress:
        return PROGRESS.get(self._reply.context).get(theme or self._theme, Progress())

    async def _greet(self, intent: Intent) -> Events:
        reply = self._reply
        if GREETED.get(reply.context) and intent.kind != "greeting":
            return
        GREETED.set(reply.context, True)
        progress = self._tools.show_progress(reply.context)
        self._is_back = bool(progress["themes"])
        is_under_way = intent.kind == "answer" and self._waiting  # asked by a button
        is_chat = not progress["themes"] and self._goes_to_model(intent)
        if intent.kind == "progress" or is_under_way or is_chat:
            yield reply.event()
        else:
            user = reply.invocation.user_id
            name = "" if user.startswith("conversation-") else user
            yield reply.add(Piece(wording.greeting(name, progress, reply.lang)))

    def _goes_to_model(self, intent: Intent) -> bool:
        return intent.kind in ("question", "remark") or (
            intent.kind == "greeting" and not self._waiting
        )

    async def _hello(self, intent: Intent) -> Events:
        """A newcomer's hello is conversation. One who is known is taken back to the lesson."""
        reply = self._reply
        if self._waiting or PROGRESS.get(reply.context):
            if not self._has_model:
                yield reply.say("no_model", "dim")
            step = self._go_on(intent)
        else:
            themes = ", ".join(await bank.theme_names(reply.context))
            yield reply.say("invitation", themes=themes)
            if self._has_model:
                yield reply.whole()
            step = self._chat(intent)
        async for event in step:
            yield event

    async def _go_on(self, intent: Intent) -> Events:
        # After an aside, "next" means the question that was left waiting.
        if intent.kind == "skip" or (intent.kind == "next" and self._question_was_last()):
            await self._tools.drop_question(self._reply.context)
            if self._waiting:
                yield self._reply.say("skipped_question", "dim")
        async for event in self._ask(intent.theme):
            yield event

    def _question_was_last(self) -> bool:
        invocation = self._reply.invocation
        for event in reversed(invocation.session.events):
            if event.invocation_id != invocation.invocation_id:
                if piece := piece_of(event):
                    return piece.is_question
                if event.get_function_responses():
                    return True
        return False

    async def _ask(self, theme: str = "") -> Events:
        reply, theme = self._reply, theme or self._theme
        result = await self._tools.next_question(reply.context, theme)
        if "error" in result:
            yield reply.add(Piece([Line(result["error"], "yellow")]))
            return
        is_new = not self._waiting or self._waiting.theme != result.get("theme")
        if (
            is_new
            and result.get("stage") == "placement"
            and theme not in PROGRESS.get(reply.context)
        ):
            yield reply.say("new_theme", theme=result["theme"])
        yield reply.show(wording.question(result, reply.lang), "next_question", result)

    async def _answer(self, intent: Intent) -> Events:
        reply = self._reply
        if intent.kind == "lapsed":
            result = await self._tools.grade_answer(reply.context, None)
            yield reply.add(Piece([Line(result["error"], "yellow")]))
        elif self._waiting:
            if intent.kind == "show":
                result = await self._tools.turn_card(reply.context)
            else:
                result = await self._tools.grade_answer(reply.context, intent.text or None)
            if "error" in result:
                yield reply.add(Piece([Line(result["error"], "yellow")]))
                return
            lines = wording.verdict(result, reply.lang, gave_up=not intent.text)
            yield reply.show(lines, "answer_question", result, answer=intent.text or self._message)
            if result["correct"] is None:  # a card, which the learner now grades
                if intent.text and self._has_model and is_rested(self._reply):
                    speech = tasks.judge(self._waiting.question, intent.text, reply.lang)
                    async for event in self._speak(speech):
                        yield event
                return
            if not result["correct"] and self._may_volunteer() and (last := await self._last()):
                async for event in self._speak(tasks.explain(*last, reply.lang, None)):
                    yield event
            if result["change"] == "placed" and self._has_model:
                yield reply.say("offer", "dim")
        elif question := MODEL_QUESTION.get(reply.context):
            yield reply.say("opinion", "dim")
            defined = definitions(self._theme, question, reply.lang)
            speech = tasks.comment(question, intent.text, reply.lang, defined)
            async for event in self._speak(speech):
                yield event
            if defined:
                yield reply.say("reference", definitions=" ".join(defined))
        async for event in self._ask():
            yield event

    def _may_volunteer(self) -> bool:
        # A model has nothing to add to a word's translation, or to the back of a card.
        question = self._waiting.question if self._waiting else None
        is_worth_it = question is not None and question.kind != "word" and not question.is_card
        return self._has_model and is_worth_it and is_rested(self._reply)

    async def _last(self) -> tuple[Question, LastAnswer] | None:
        last = LAST_ANSWER.get(self._reply.context)
        question = await bank.load(self._reply.context, last.id, self._reply.lang) if last else None
        return (question, last) if question and last else None

    async def _explain(self, intent: Intent) -> Events:
        reply, last = self._reply, await self._last()
        if last is None or MODEL_QUESTION.get(reply.context) or self._model_chatted_last():
            step = self._chat(Intent("question"))
        else:
            expected = grading.expected(last[0], reply.lang)
            lines = [reply.text("answer_was", expected=expected), last[0].explanation]
            yield reply.add(Piece([Line(text) for text in lines if text]))
            if not self._has_model:
                return
            step = self._speak(tasks.explain(*last, reply.lang, self._waiting, self._message))
        async for event in step:
            yield event

    def _model_chatted_last(self) -> bool:
        """Then a bare "why?" is about what it said."""
        pieces = filter(None, map(piece_of, reversed(self._reply.invocation.session.events)))
        latest = next((piece for piece in pieces if piece.model or piece.step), None)
        chatted = latest is not None and latest.model == {"task": "chat", "fault": ""}
        return chatted and len(self._message.split()) <= 2

    async def _hint(self, intent: Intent) -> Events:
        if self._waiting and self._has_model:
            async for event in self._speak(tasks.hint(self._waiting, self._reply.lang)):
                yield event
        if self._waiting:
            yield self._reply.say("way_out", "dim")
        else:
            async for event in self._chat(Intent("question")):
                yield event

    async def _change_level(self, intent: Intent) -> Events:
        reply, theme = self._reply, intent.theme or self._theme
        progress = self._progress(theme)
        level = intent.level
        if intent.kind == "easier":
            level = min(max(progress.level_to_ask - 1, 1), progress.earned_level)
        if intent.kind == "harder":
            yield reply.say("how_to_rise" if progress.placed else "placement_decides")
        elif "error" in (result := await self._tools.set_level(theme, level, reply.context)):
            yield reply.add(Piece([Line(result["error"], "yellow")]))
        else:
            await self._tools.drop_question(reply.context)
            yield reply.show([Line(reply.text("level_set", **result))], "set_level", result)
        async for event in self._ask(theme):
            yield event

    async def _inform(self, intent: Intent) -> Events:
        reply = self._reply
        if intent.kind == "goodbye":
            yield reply.say("goodbye")
        elif intent.kind == "hesitation":  # a model would pick one, and seem to know
            is_revealed = self._waiting and self._waiting.revealed
            yield reply.say("hint_revealed" if is_revealed else "way_out", "dim")
        elif intent.kind == "progress":
            progress = self._tools.show_progress(reply.context)
            yield reply.add(Piece(wording.progress(progress, reply.lang)))
        else:
            yield reply.say("themes", themes=", ".join(await bank.theme_names(reply.context)))

    async def _ask_open_question(self, intent: Intent) -> Events:
        reply, theme, progress = self._reply, self._theme, self._progress()
        last = await self._last()
        notions = [*progress.to_review(), *([last[0].notion] if last else [])]
        subject = intent.text or notion_name(theme, next(filter(None, notions), theme), reply.lang)
        speech = tasks.write_question(subject, theme, progress.level, reply.lang)
        async for event in self._speak(speech):
            yield event
        if speech.text:
            await self._tools.drop_question(reply.context)
            MODEL_QUESTION.set(reply.context, speech.text)
            yield reply.say("open_hint", "dim")
        else:
            async for event in self._ask():
                yield event

    async def _chat(self, intent: Intent) -> Events:
        reply, waiting = self._reply, self._waiting
        lang, asks = language_of(self._message) or reply.lang, intent.kind != "remark"
        defined = definitions(self._theme, self._message, lang) if asks else []
        defined = [text for text in defined if not (waiting and gives_away(text, waiting))]
        facts, last = self._facts(lang), await self._last()
        speech = tasks.chat(self._message, lang, facts, defined, waiting, last, asks=asks)
        if PROGRESS.get(reply.context):  # a weak model would draw from another theme
            speech.offered = ()
            speech.allowed = tuple(name for name in speech.allowed if name != "next_question")
        # It may be an answer that was not understood, so it does not wait long for a reply.
        speech.hurried = bool(waiting) and not asks
        if not speech.hurried or is_rested(reply):
            async for event in self._speak(speech):
                yield event
        if defined and not speech.text:
            yield reply.add(Piece([Line(text) for text in defined]))
        is_open = bool(MODEL_QUESTION.get(reply.context))
        if waiting and not asks:
            yield reply.say("not_counted", "dim")
        elif not waiting and not is_open:
            drew = "next_question" in speech.results
            is_unanswered = intent.kind == "greeting" and not speech.text
            if drew or not asks or self._is_back or is_unanswered:
                async for event in self._ask():
                    yield event

    def _facts(self, lang: Language) -> list[str]:
        theme, progress = self._theme, self._progress()
        facts = [PROMPTS(lang, "theme", theme=theme)]
        if progress.placed:
            facts.append(PROMPTS(lang, "level", level=progress.level))
        if notions := [notion_name(theme, name, lang) for name in progress.to_review()]:
            facts.append(PROMPTS(lang, "to_review", notions="; ".join(notions[:_NOTIONS_TOLD])))
        return facts

    async def _speak(self, speech: Speech) -> Events:
        """The model's text, or a line that says why there is none."""
        if not self._has_model:
            yield self._reply.say("no_model", "dim")
            return
        async with aclosing(speak_in(self._reply, self._agent, speech)) as events:
            async for event in events:
                yield event
