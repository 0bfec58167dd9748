"""What the tutor's page reads. Unlike a tool's call, none of it is stored in a conversation."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path

from filrouge import Store
from filrouge.apps.tutor import bank, marking, rules
from filrouge.apps.tutor.bundled import notion_name
from filrouge.apps.tutor.questions import MAX_NOTION
from filrouge.apps.tutor.review import Review
from filrouge.apps.tutor.rules import Progress
from filrouge.apps.tutor.schema import TUTOR
from filrouge.apps.tutor.state import PROGRESS, QUESTION, OpenQuestion, stored_progress
from filrouge.apps.tutor.trainer import routes as trainer
from filrouge.kit.server import TheUser
from filrouge.kit.texts import Language

USER = "/users/{user_id}"
_MOST_READ_WHOLE = 100

router = APIRouter()
router.include_router(trainer.router)


@router.get(USER + "/themes")
async def themes(user: TheUser) -> list[dict[str, Any]]:
    """The themes that can be studied, as `list_themes` gives them."""
    return await bank.themes(user.store)


@router.get(USER + "/to-review")
async def to_review(user: TheUser, lang: Language = "en") -> dict[str, list[str]]:
    """The names of the notions to review, by theme."""
    return {
        theme: [notion_name(theme, notion, lang) for notion in progress.to_review()]
        for theme, progress in (await _progress(user)).items()
    }


@router.get(USER + "/reviews")
async def reviews(user: TheUser, theme: str, lang: Language = "en") -> list[dict[str, Any]]:
    """A theme's notions to review, soonest first: each one's `name`, `whole` text and date."""
    progress, found, cut = (await _progress(user)).get(theme, Progress()), [], 0
    for notion in progress.to_review():
        review, name = progress.review[notion], notion_name(theme, notion, lang)
        whole = name
        if len(notion) == MAX_NOTION and name != notion and (cut := cut + 1) <= _MOST_READ_WHOLE:
            whole = await _whole_text(user.store, notion, review) or name
        is_due = review.due <= rules.now()
        found.append({"name": name, "whole": whole, "due": review.due, "is_due": is_due})
    return found


@router.get(USER + "/pictures/{digest}")
async def picture(
    user: TheUser, digest: Annotated[str, Path(pattern="^[0-9a-f]{64}$")]
) -> dict[str, str]:
    """A picture, as a data URL. Only its question, or its answer once shown, tells its digest."""
    found = "SELECT data_url FROM tutor_pictures WHERE digest = ? LIMIT 1"
    for row in await TUTOR.fetch(user.store, found, digest):
        return {"url": row["data_url"]}
    raise HTTPException(404, "The bank no longer has this picture.")


@router.get(USER + "/sessions/{session_id}/question")
async def waiting_question(user: TheUser, session_id: str, lang: Language = "en") -> dict[str, Any]:
    """The wording of the question that waits."""
    if stored := (await user.state(session_id)).get(QUESTION.name):
        asked = OpenQuestion.model_validate(stored)
        if question := await bank.load_as_shown(user.store, asked, lang):
            return marking.view(asked, question, lang)
    raise HTTPException(404, "No question waits in this conversation.")


async def _progress(user: TheUser) -> dict[str, Progress]:
    shared = await user.store.get_user_state(app_name=user.app_name, user_id=user.user_id)
    return stored_progress(user.user_id, shared.get(PROGRESS.name.removeprefix("user:")))


async def _whole_text(store: Store, notion: str, review: Review) -> str | None:
    question = await bank.load(store, review.question, "en") if review.question else None
    if question and question.topic == notion:
        return question.notion if question.notion and question.kind != "word" else question.prompt
    return None
