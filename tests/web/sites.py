"""What the browser talks to: the applications with no model, and agents with scripted ones."""

import asyncio
import datetime
from dataclasses import replace
from typing import Literal

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.events import RequestInput
from google.adk.tools import FunctionTool, LongRunningFunctionTool, ToolContext
from google.adk.workflow import START, Workflow
from pydantic import BaseModel, Field
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from filrouge import Recall, editable
from filrouge.apps.diligence.agent import build_app as build_diligence
from filrouge.apps.diligence.researchers import RESEARCHERS, Fact, Findings
from filrouge.server.served import ServedApp
from filrouge.testing import ScriptedModel
from tests.server.serving import installed_app, listening

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


# A test clears it to stop a turn halfway, and look at the page meanwhile.
GO = asyncio.Event()
GO.set()


class PausingModel(ScriptedModel):
    def forget_the_script(self):
        """Or the replies that a failed test left would fail the next ones."""
        self._replies.clear()

    async def generate_content_async(self, llm_request, stream=False):
        async for response in super().generate_content_async(llm_request, stream):
            if not response.partial:
                await GO.wait()
            yield response


def note(text: str, tool_context: ToolContext) -> dict:
    """Not idempotent, so that a request that acts twice shows."""
    tool_context.state["notes"] = [*tool_context.state.get("notes", []), text]
    tool_context.state["user:last"] = tool_context.state["app:latest"] = text
    return {"noted": text}


def wipe(tool_context: ToolContext) -> dict:
    tool_context.state["notes"] = []
    return {"wiped": True}


@editable("amount")
def refund(tool_context: ToolContext) -> dict:
    if not (answer := tool_context.tool_confirmation):
        tool_context.request_confirmation(hint="How much?", payload={"amount": 900, "to": "Ada"})
        tool_context.actions.skip_summarization = True
    elif answer.confirmed:
        tool_context.state["refunded"] = answer.payload["amount"]
    return {"done": bool(answer and answer.confirmed)}


def export() -> None:
    """Its result comes later."""


def crash() -> dict:
    raise RuntimeError("password=hunter2")


class Booking(BaseModel):
    day: datetime.date
    guests: int = Field(ge=1, le=8)
    room: Literal["garden", "attic"]
    breakfast: bool
    wishes: str | None = None


def ask_name():
    yield RequestInput(message=f"Whose name? {MARKUP}")


def ask_booking(node_input):
    yield RequestInput(message=f"A room for {node_input!r}?", response_schema=Booking)


def book(node_input) -> str:
    return "Booked " + Booking.model_validate(node_input).model_dump_json()


async def insurance(inquiry):
    await GO.wait()
    return Findings(facts=[Fact(text=MARKUP, source="Our files", url="javascript:void(0)")])


def register():
    """A company register with two namesakes, and a BODACC with no notice."""
    namesakes = [
        {"siren": siren, "nom_complet": f"TWIN {MARKUP}", "etat_administratif": "A"}
        for siren in ("000000059", "000000067")
    ]

    async def answer(request):
        asked = request.query_params.get("q")
        found = [each for each in namesakes if asked in ("twin", each["siren"])]
        counts = {"total_results": len(found), "total_count": len(found)}
        return JSONResponse({"results": found, **counts})

    return listening(Starlette(routes=[Route("/{path:path}", answer)]))


def shout(node_input: str) -> str:
    return node_input.upper()


def without_model():
    return [installed_app(name) for name in ("data", "diligence", "shop", "tutor")]


def own_agents(model):
    tools = [note, FunctionTool(wipe, require_confirmation=True)]
    tools += [refund, crash, LongRunningFunctionTool(export)]
    hotel = Workflow(name="hotel", edges=[(START, ask_name, ask_booking, book)])
    notes = App(name="notes", root_agent=LlmAgent(name="notes", model=model, tools=tools))
    return [
        ServedApp("notes", notes, client_tools=("note",)),
        ServedApp("diary", notes, recall=Recall(scope="user")),
        ServedApp("jobs", notes, client_answers=("result",)),
        ServedApp("hotel", App(name="hotel", root_agent=hotel)),
        ServedApp(
            "flow", App(name="flow", root_agent=Workflow(name="flow", edges=[(START, shout)]))
        ),
    ]


def with_model(model):
    slow_diligence = build_diligence(researchers=[*RESEARCHERS, insurance])
    return [
        *own_agents(model),
        replace(installed_app("diligence"), app=slow_diligence),
        *(installed_app(name, model) for name in ("data", "shop", "tutor")),
    ]
