"""Due diligence's own routes: reports, documents, the portfolio and the sanctions lists."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from filrouge import InvalidInput
from filrouge.apps.diligence import publishers
from filrouge.apps.diligence.archive import Archive, filed_under
from filrouge.apps.diligence.demo import SUPPLIERS
from filrouge.apps.diligence.documents import BalanceSheet
from filrouge.apps.diligence.filing import Filed, Folder, Paper, owner_in
from filrouge.apps.diligence.identifiers import parse_siren
from filrouge.apps.diligence.keys import REPORT
from filrouge.apps.diligence.lists import KeptList, KeptLists
from filrouge.apps.diligence.portfolio import Holding, Portfolio
from filrouge.apps.diligence.render import to_html, to_markdown
from filrouge.apps.diligence.report import Report
from filrouge.kit.server import TheAdmin, TheUser
from filrouge.kit.tables import Unreadable
from filrouge.kit.texts import Language

router = APIRouter()

# The report carries its own style sheet. Opened from here, it gets no script and no origin.
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


_DOCUMENTS = "/users/{user_id}/sessions/{session_id}/documents"
_Name = Annotated[str, Query(min_length=1, max_length=1_000, pattern=r"^[^\x00]*$")]


class Amendment(BaseModel):
    """What to change in a document."""

    amounts: dict[str, str] = Field({}, max_length=20)
    """For a balance sheet: by item, the right figure in euros; and its `year`."""
    supplier: str = Field("", max_length=200)
    """The SIREN of the supplier to file it under instead."""


class DemoSupplier(BaseModel):
    """A fictional supplier, and its story in each language."""

    siren: str
    name: str
    story: dict[str, str]


@router.get("/demo-suppliers")
async def demo_suppliers() -> list[DemoSupplier]:
    """The fictional suppliers that a conversation knows when its key `demo` is true."""
    return [
        DemoSupplier(siren=s.siren, name=s.name, story={"en": s.story[0], "fr": s.story[1]})
        for s in SUPPLIERS
    ]


@router.get(
    "/users/{user_id}/sessions/{session_id}/report",
    response_class=Response,
    responses={200: {"content": {"text/html": {}, "text/markdown": {}}}},
)
async def report(
    user: TheUser, session_id: str, format: Literal["html", "md"] = "html"
) -> Response:
    """The conversation's report, as one self-contained file. As data, it is the key `report`."""
    if not (stored := (await user.state(session_id)).get(REPORT.name)):
        raise HTTPException(404, "This conversation has no report yet.")
    found = Report.model_validate(stored)
    if format == "md":
        return Response(to_markdown(found), media_type="text/markdown")
    headers = {"Content-Security-Policy": _REPORT_POLICY}
    return Response(to_html(found), media_type="text/html", headers=headers)


def _archive(user: TheUser) -> Archive:
    return Archive(user.store, user.app_name, user.user_id)


async def _folder(user: TheUser, session_id: str) -> Folder:
    return Folder(_archive(user), owner_in(await user.state(session_id), session_id))


@router.get(_DOCUMENTS)
async def documents(user: TheUser, session_id: str, lang: Language = "en") -> list[Paper]:
    """The documents of this conversation's supplier, from any of its dossiers."""
    folder = await _folder(user, session_id)
    return [each.described(lang) for each in await folder.documents()]


@router.patch(_DOCUMENTS)
async def amend_document(
    user: TheUser, session_id: str, name: _Name, amendment: Amendment, lang: Language = "en"
) -> list[Paper]:
    """Correct a balance sheet's amounts, or file a document under another supplier."""
    folder = await _folder(user, session_id)
    document = await folder.find(name)
    siren = parse_siren(amendment.supplier, lang) if amendment.supplier else ""
    if amendment.amounts:
        if not isinstance(document.content, BalanceSheet):
            raise InvalidInput("Only a balance sheet has amounts.")
        try:
            document = Filed(document.content.corrected(amendment.amounts))
        except Unreadable as error:
            raise InvalidInput(error.message.cause(lang)) from None
        await folder.add(document)
    if siren:
        await folder.move(document, filed_under(siren, folder.owner.startswith("demo:")))
    return await documents(user, session_id, lang)


@router.delete(_DOCUMENTS)
async def remove_document(
    user: TheUser, session_id: str, name: _Name, lang: Language = "en"
) -> list[Paper]:
    """It no longer counts, in any dossier of this supplier."""
    await (await _folder(user, session_id)).remove(name)
    return await documents(user, session_id, lang)


@router.get("/users/{user_id}/portfolio")
async def portfolio(user: TheUser, lang: Language = "en") -> list[Holding]:
    """The user's suppliers: what changed first, then by risk."""
    return await Portfolio(_archive(user)).holdings(lang)


@router.delete("/users/{user_id}/portfolio")
async def stop_following(user: TheUser, key: _Name) -> dict[str, str]:
    """Take a supplier out of the portfolio. Its reports and documents stay."""
    await Portfolio(_archive(user)).remove(key)
    return {"removed": key}


@router.get("/users/{user_id}/lists")
async def kept_lists(user: TheUser) -> list[KeptList]:
    """The sanctions lists that the database keeps for every dossier."""
    return await KeptLists(user.store, user.app_name).all()


@router.post("/lists/{publisher}/update")
async def update_list(
    admin: TheAdmin, publisher: Literal["fr", "eu", "un", "uk", "us"], lang: Language = "en"
) -> publishers.Update:
    """Fetch an official list. If that fails, the answer has an `error` and the old copy stays."""
    kept = KeptLists(admin.store, admin.app_name)
    return (await publishers.update(kept, [publisher], lang=lang))[0]
