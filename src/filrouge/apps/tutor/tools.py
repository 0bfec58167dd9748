"""The tutor's tools. A model or a button calls them; Python decides."""

from typing import Any

from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.tools.tool_context import ToolContext

from filrouge import atomic
from filrouge.apps.tutor import bank, marking, rules, waiting
from filrouge.apps.tutor.bundled import THEMES, notion_name
from filrouge.apps.tutor.placement import LEVELS
from filrouge.apps.tutor.questions import readable, shorten
from filrouge.apps.tutor.rules import Progress
from filrouge.apps.tutor.spelling import tidy
from filrouge.apps.tutor.state import (
    CHOSEN_LANG,
    COUNTED_IN,
    GREETED,
    LAST_ANSWER,
    MISSED_WORDS,
    MODEL_QUESTION,
    PROGRESS,
    QUESTION,
    SKIPPED,
    THEME,
    TICKETS,
    TITLE,
)
from filrouge.apps.tutor.texts import TEXTS
from filrouge.apps.tutor.waiting import waiting_question
from filrouge.errors import InvalidInput
from filrouge.kit.texts import Language, language_in
from filrouge.kit.titles import give_title

Result = dict[str, Any]

_DRAWN = (PROGRESS, TICKETS, QUESTION, THEME, MODEL_QUESTION, SKIPPED, TITLE)
_GRADED = (PROGRESS, MISSED_WORDS, TICKETS, QUESTION, COUNTED_IN, LAST_ANSWER)
_COUNTED_ALREADY = "This message has already counted as an answer. Ask a new question, and wait."
_LEARNERS_OWN = "Only the learner may do this."


class Tools:
    """The tools of one application, whose default language is `lang`."""

    def __init__(self, lang: Language) -> None:
        self._default_lang = lang

    def lang(self, context: ReadonlyContext) -> Language:
        """The conversation's, else the one that the learner last asked for."""
        chosen = language_in({"lang": context.state.get(CHOSEN_LANG.name)}, self._default_lang)
        return language_in(context.state, chosen)

    def show_progress(self, tool_context: ToolContext) -> Result:
        """Give the learner's level, totals and notions to review in each theme."""
        lang = self.lang(tool_context)
        themes = PROGRESS.get(tool_context)
        return {
            "themes": {name: standing(name, themes[name], lang) for name in themes},
            "missed_words": list(map(readable, MISSED_WORDS.get(tool_context))),
        }

    async def list_themes(self, tool_context: ToolContext) -> Result:
        """List the themes that can be studied, with their number of bank questions."""
        return {"themes": await bank.themes(tool_context)}

    @atomic(*_DRAWN)
    async def next_question(self, tool_context: ToolContext, theme: str = "") -> Result:
        """Draw the learner's next bank question, or give again the one that is waiting.

        Args:
            theme: Leave empty to stay on the current theme.
        """
        return await self._ask(tool_context, theme)

    @atomic(*_DRAWN)
    async def skip_question(self, tool_context: ToolContext, ticket: str = "") -> Result:
        """Put the waiting question aside, where it counts for nothing, and draw another.

        Args:
            ticket: The question's ticket. May be left empty.
        """
        asked = waiting_question(tool_context)
        if asked and ticket in ("", asked.ticket):
            waiting.skip(tool_context, asked)
        return await self._ask(tool_context, "")

    async def _ask(self, context: ToolContext, theme: str) -> Result:
        lang = self.lang(context)
        try:
            theme = await bank.open_theme(
                context, str(theme or THEME.get(context) or bank.DEFAULT_THEME)
            )
        except InvalidInput as error:
            return {"error": str(error)}
        THEME.set(context, theme)
        if MODEL_QUESTION.get(context):
            MODEL_QUESTION.delete(context)
        await _name_lesson(context, theme, lang)
        asked = waiting_question(context)
        question = None
        if asked and asked.theme == theme:
            question = await bank.load_as_shown(context, asked, lang)
        if not asked or not question:
            if not (drawn := await waiting.draw(context, theme, lang)):
                return {"finished": True, "message": TEXTS(lang, "finished", theme=theme)}
            asked, question = drawn
        is_placed = PROGRESS.get(context).get(theme, Progress()).placed or question.is_card
        return {
            "theme": theme,
            "level": asked.level,
            "stage": "review" if asked.reviews else "practice" if is_placed else "placement",
            **marking.view(asked, question, lang),
        }

    @atomic(*_GRADED)
    async def answer_question(
        self, answer: str, tool_context: ToolContext, ticket: str = ""
    ) -> Result:
        """Grade and count the learner's answer to the bank question that is waiting.

        Args:
            answer: The learner's whole message, unchanged.
            ticket: The question's ticket. May be left empty.
        """
        answer = str(answer)  # a model or a client may send a number
        if _called_by_model(tool_context) and (refusal := _not_the_learners(answer, tool_context)):
            return {"error": refusal}
        return await marking.mark(tool_context, answer, ticket, self.lang(tool_context))

    @atomic(*_GRADED)
    async def show_answer(self, tool_context: ToolContext, ticket: str = "") -> Result:
        """Turn a self-graded card over. On any other question this gives up, and counts a miss.

        Args:
            ticket: The question's ticket. May be left empty.
        """
        if _called_by_model(tool_context):
            return {"error": _LEARNERS_OWN}
        return await marking.show(tool_context, ticket, self.lang(tool_context))

    @atomic(*_GRADED)
    async def grade_answer(self, context: ToolContext, answer: str | None) -> Result:
        """Grade the answer that the lesson found in a message. None is "I don't know"."""
        return await marking.mark(context, answer, "", self.lang(context))

    @atomic(*_GRADED)
    async def turn_card(self, context: ToolContext) -> Result:
        """`show_answer`, for the lesson."""
        return await marking.show(context, "", self.lang(context))

    @atomic(TICKETS, QUESTION, SKIPPED)
    async def drop_question(self, context: ToolContext) -> None:
        """Put the waiting question aside. It counts for nothing."""
        if asked := QUESTION.get(context):
            waiting.skip(context, asked)

    @atomic(PROGRESS, TICKETS, QUESTION, COUNTED_IN)
    async def record_answer(
        self, theme: str, notion: str, correct: bool, tool_context: ToolContext
    ) -> Result:
        """Count the learner's answer to a question that you wrote yourself, once.

        Args:
            theme: The theme, such as python.
            notion: What the question tested, in a few words. Reuse the name of a notion to review.
            correct: Your verdict.
        """
        try:
            theme = await bank.open_theme(tool_context, str(theme))
        except InvalidInput as error:
            return {"error": str(error)}
        if not (isinstance(correct, bool) and isinstance(notion, str) and notion.strip()):
            return {"error": "Give a notion, and true or false for correct."}
        if COUNTED_IN.get(tool_context) == tool_context.invocation_id:
            return {"error": _COUNTED_ALREADY}
        asked = waiting_question(tool_context)
        if asked and asked.asked_in != tool_context.invocation_id:
            return {"error": "A bank question is waiting, and only answer_question can grade it."}
        lang, themes = self.lang(tool_context), PROGRESS.get(tool_context)
        progress = themes.setdefault(theme, Progress())
        before = progress.model_copy()
        known = {notion_name(theme, name, lang).casefold(): name for name in progress.review}
        notion = known.get(shorten(notion).casefold(), shorten(notion))
        # Only the tutor's own lesson greets. Another agent that has these tools trusts its model.
        if _called_by_model(tool_context) and GREETED.get(tool_context):
            progress.record_opinion(notion, correct, rules.now())
        else:
            progress.record_judged(notion, correct, rules.now())
        PROGRESS.set(tool_context, themes)
        COUNTED_IN.set(tool_context, tool_context.invocation_id)
        result = {"correct": correct, **marking.outcome(theme, notion, before, progress, lang)}
        if needs_bank_question(progress):
            result["next"] = "The next question must come from the bank: call next_question."
        return result

    @atomic(PROGRESS, TICKETS, QUESTION)
    async def set_level(self, theme: str, level: int, tool_context: ToolContext) -> Result:
        """Lower the learner's level, or start a beginner at 1 without placement. Never raises it.

        Args:
            theme: The theme, such as python.
            level: From 1 to 5.
        """
        lang = self.lang(tool_context)
        try:
            theme = await bank.open_theme(tool_context, str(theme))
        except InvalidInput as error:
            return {"error": str(error)}
        if level not in LEVELS:
            return {"error": TEXTS(lang, "bad_level")}
        themes = PROGRESS.get(tool_context)
        progress = themes.setdefault(theme, Progress())
        if level > progress.earned_level:
            return {"error": TEXTS(lang, "not_earned", level=progress.earned_level)}
        progress.settle_at(int(level))
        PROGRESS.set(tool_context, themes)
        asked = waiting_question(tool_context)
        if asked and asked.theme == theme and asked.level > level:
            waiting.close(tool_context, asked)
        return {"theme": theme, "level": progress.level}


def standing(theme: str, progress: Progress, lang: Language) -> Result:
    return {
        **progress.summary(),
        "to_review": [notion_name(theme, notion, lang) for notion in progress.to_review()],
        "due": len(progress.due(rules.now())),
        "placed": progress.placed,
    }


def needs_bank_question(progress: Progress) -> bool:
    about_to_rise = progress.streak == rules.STREAK - 1 and progress.level < LEVELS[-1]
    missed_in_bank = any(progress.review[notion].question for notion in progress.due(rules.now()))
    return not progress.placed or about_to_rise or missed_in_bank


async def _name_lesson(context: ToolContext, theme: str, lang: Language) -> None:
    """After its theme, until the first answer: most lessons start with the same message."""
    shown = TEXTS(lang, f"theme_{theme}") if theme in THEMES else theme
    name, earlier = TEXTS(lang, "lesson", theme=shown), TITLE.get(context)
    is_named = earlier and (LAST_ANSWER.get(context) or earlier.startswith(name))
    if not is_named and (title := await give_title(context, name, earlier)):
        TITLE.set(context, title)


def _called_by_model(context: ToolContext) -> bool:
    """A direct call has no message, and is the learner's or the program's."""
    parts = context.user_content.parts or [] if context.user_content else []
    return bool(parts) and not any(part.function_call for part in parts)


def _not_the_learners(answer: str, context: ToolContext) -> str | None:
    """Why the model of another agent may not give this answer. The lesson's model never may."""
    asked = waiting_question(context)
    if asked and asked.asked_in == context.invocation_id:
        return "The learner has not seen this question yet. Show it, and wait for the answer."
    if COUNTED_IN.get(context) == context.invocation_id:
        return _COUNTED_ALREADY
    parts = context.user_content.parts or [] if context.user_content else []
    if tidy(answer) != tidy(" ".join(part.text or "" for part in parts)):
        return "Not counted: the answer must be the learner's whole message, unchanged."
    return None
