"""What the trainer's screen reads and changes. All of it is for admins alone."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from filrouge.apps.tutor import bank, rules
from filrouge.apps.tutor.schema import TUTOR
from filrouge.apps.tutor.trainer import editing, importing, report
from filrouge.kit.server import OfferedFile, TheAdmin, Upload, Uploads
from filrouge.kit.tables import Account, csv_text
from filrouge.kit.texts import Language

router = APIRouter(prefix="/trainer")


class Setting(BaseModel):
    theme: str
    answers: bank.Answers


class Withdrawal(BaseModel):
    withdrawn: bool


class Banks(Uploads):
    """Imports a trainer's file into the shared banks."""

    admins_only = True

    async def preview(self, file: OfferedFile) -> Account:
        return (await _read(file)).account

    async def receive(self, upload: Upload) -> dict[str, Any]:
        read = await _read(upload)
        await upload.keep()  # first, so that a full quota refuses the whole import
        await read.store(upload.conversation.session_service)
        counts = {"imported": len(read.questions), "skipped": len(read.parsed.skipped)}
        return {"theme": read.theme, **counts}


async def _read(file: OfferedFile | Upload) -> importing.Import:
    wishes = importing.Wishes.chosen(file.choices)
    read = await asyncio.to_thread(importing.read, file.path, wishes, file.options)
    read.check()
    return read


@router.get("/themes")
async def theme_settings(admin: TheAdmin) -> list[dict[str, Any]]:
    """Each theme, with its counts and whether its `answers` are words or code."""
    return await editing.settings(admin.store)


@router.put("/themes")
async def set_theme(admin: TheAdmin, setting: Setting) -> Setting:
    theme = await bank.open_theme(admin.store, setting.theme)
    async with TUTOR.transaction(admin.store) as tx:
        await bank.set_answers(tx, theme, setting.answers)
    return Setting(theme=theme, answers=setting.answers)


@router.get("/questions")
async def questions(
    admin: TheAdmin,
    theme: str | None = None,
    search: Annotated[str, Query(max_length=200)] = "",
    only: editing.Only = "all",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    lang: Language = "en",
) -> dict[str, Any]:
    """A page of questions, with their answers and how learners did on them."""
    return await editing.browse(
        admin.store, admin.app_name, theme, lang, search=search, only=only, offset=offset
    )


@router.put("/questions/{question_id}")
async def correct_question(
    admin: TheAdmin, question_id: str, correction: editing.Correction, lang: Language = "en"
) -> dict[str, str]:
    await editing.correct(admin.store, question_id, correction, lang)
    return {"id": question_id}


@router.put("/questions/{question_id}/withdrawn")
async def withdraw_question(
    admin: TheAdmin, question_id: str, body: Withdrawal, lang: Language = "en"
) -> Withdrawal:
    await editing.withdraw(admin.store, question_id, body.withdrawn, lang)
    return body


@router.get("/report")
async def training_report(
    admin: TheAdmin, theme: str | None = None, lang: Language = "en"
) -> report.Report:
    """As `filrouge tutor report --json` gives it."""
    return await report.gather(admin.store, admin.app_name, theme, lang)


@router.get("/report.csv", response_class=Response)
async def report_as_csv(
    admin: TheAdmin, theme: str | None = None, lang: Language = "en"
) -> Response:
    rows = report.csv_rows(await training_report(admin, theme, lang))
    return _download(csv_text(rows, delimiter=report.DELIMITERS[lang]), "csv")


@router.get("/report.html", response_class=Response)
async def report_as_page(
    admin: TheAdmin, theme: str | None = None, lang: Language = "en"
) -> Response:
    page = report.html(await training_report(admin, theme, lang), rules.now(), lang)
    return _download(page, "html")


def _download(text: str, kind: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="report.{kind}"'}
    return Response(text, media_type=f"text/{kind}", headers=headers)
