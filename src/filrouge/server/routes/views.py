"""What the bundled applications show besides state and tool results."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from filrouge.server import shapes
from filrouge.server.refusals import not_found
from filrouge.server.routes.common import Segment, answers_with, caller_of, server_of

router = APIRouter(tags=["applications"])

# The report carries its own style sheet. Opened from here, it gets no script and no origin.
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@router.get("/apps/diligence/demo-suppliers")
async def demo_suppliers(request: Request) -> list[shapes.DemoSupplier]:
    """The fictional suppliers that a conversation knows when its key `demo` is true."""
    server_of(request).served("diligence")
    from filrouge.apps.diligence.demo import SUPPLIERS

    return [
        shapes.DemoSupplier(siren=s.siren, name=s.name, story={"en": s.story[0], "fr": s.story[1]})
        for s in SUPPLIERS
    ]


@router.get(
    "/apps/diligence/users/{user_id}/sessions/{session_id}/report",
    response_class=Response,
    responses=answers_with("text/html", "text/markdown"),
)
async def report(
    request: Request, user_id: Segment, session_id: Segment, format: Literal["html", "md"] = "html"
) -> Response:
    """The conversation's report, as one self-contained file. As data, it is the key `report`."""
    user = server_of(request).user(caller_of(request), "diligence", user_id)
    from filrouge.apps.diligence.keys import REPORT
    from filrouge.apps.diligence.render import to_html, to_markdown
    from filrouge.apps.diligence.report import Report

    state = (await user.conversation(session_id).load()).state
    if not state.get(REPORT.name):
        raise not_found("This conversation has no report yet.")
    found = Report.model_validate(state[REPORT.name])
    if format == "md":
        return Response(to_markdown(found), media_type="text/markdown")
    headers = {"Content-Security-Policy": _REPORT_POLICY}
    return Response(to_html(found), media_type="text/html", headers=headers)


@router.get(
    "/apps/data/users/{user_id}/plots/{plot_id}",
    response_class=Response,
    responses=answers_with("image/png"),
)
async def plot(request: Request, user_id: Segment, plot_id: Segment) -> Response:
    """The image whose `plot_id` the tool `plot` returned."""
    user = server_of(request).user(caller_of(request), "data", user_id)
    from filrouge.apps.data import load_plot

    if png := await load_plot(user.server.store, **user.names, plot_id=plot_id):
        return Response(png, media_type="image/png")
    raise not_found("Plot not found")
