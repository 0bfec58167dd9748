"""What the tutor's page reads. Unlike a tool's call, none of it is stored in a conversation."""

from typing import Any

from fastapi import APIRouter, HTTPException

from filrouge.apps.tutor import bank
from filrouge.apps.tutor.bundled import notion_name
from filrouge.apps.tutor.state import PROGRESS, QUESTION, OpenQuestion, stored_progress
from filrouge.apps.tutor.texts import TEXTS
from filrouge.kit.server import TheUser
from filrouge.kit.texts import Language

router = APIRouter(prefix="/users/{user_id}")


@router.get("/themes")
async def themes(user: TheUser) -> list[dict[str, Any]]:
    """The themes that can be studied, as `list_themes` gives them."""
    return await bank.themes(user.store)


@router.get("/to-review")
async def to_review(user: TheUser, lang: Language = "en") -> dict[str, list[str]]:
    """The names of the notions to review, by theme."""
    shared = await user.store.get_user_state(app_name=user.app_name, user_id=user.user_id)
    stored = shared.get(PROGRESS.name.removeprefix("user:"))
    return {
        theme: [notion_name(theme, notion, lang) for notion in progress.to_review()]
        for theme, progress in stored_progress(user.user_id, stored).items()
    }


@router.get("/sessions/{session_id}/question")
async def waiting_question(user: TheUser, session_id: str, lang: Language = "en") -> dict[str, Any]:
    """The wording of the question that waits."""
    if stored := (await user.state(session_id)).get(QUESTION.name):
        asked = OpenQuestion.model_validate(stored)
        if question := await bank.load(user.store, asked.id, lang):
            hint = TEXTS(lang, f"hint_{question.kind}")
            return {"ticket": asked.ticket, **question.view(asked.ticket, lang), "hint": hint}
    raise HTTPException(404, "No question waits in this conversation.")
