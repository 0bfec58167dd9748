"""Due diligence's own routes: the fictional suppliers, and the report as a file."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel

from filrouge.apps.diligence.demo import SUPPLIERS
from filrouge.apps.diligence.keys import REPORT
from filrouge.apps.diligence.render import to_html, to_markdown
from filrouge.apps.diligence.report import Report
from filrouge.kit.server import TheUser

router = APIRouter()

# The report carries its own style sheet. Opened from here, it gets no script and no origin.
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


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
