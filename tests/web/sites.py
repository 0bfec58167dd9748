"""What the browser talks to: the applications with no model, and agents with scripted ones."""

import asyncio
from dataclasses import replace

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.tools import FunctionTool, ToolContext
from google.adk.workflow import START, Workflow
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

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


def with_model(model):
    tools = [note, FunctionTool(wipe, require_confirmation=True)]
    notes = App(name="notes", root_agent=LlmAgent(name="notes", model=model, tools=tools))
    slow_diligence = build_diligence(researchers=[*RESEARCHERS, insurance])
    return [
        ServedApp("notes", notes, client_tools=("note",)),
        ServedApp(
            "flow", App(name="flow", root_agent=Workflow(name="flow", edges=[(START, shout)]))
        ),
        replace(installed_app("diligence"), app=slow_diligence),
        *(installed_app(name, model) for name in ("shop", "tutor")),
    ]
