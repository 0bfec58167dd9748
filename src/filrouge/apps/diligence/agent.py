"""The due-diligence workflow. Send it a SIREN, a SIRET or a name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.adk.apps import App
from google.adk.models import BaseLlm
from google.adk.workflow import START, JoinNode, Workflow

from filrouge import StateGuard
from filrouge.apps.diligence.documents.sanctions import read_sanctions
from filrouge.apps.diligence.lists import Lists
from filrouge.apps.diligence.researchers import RESEARCHERS, Researcher
from filrouge.apps.diligence.resources import Resources
from filrouge.apps.diligence.sources import Sources, connect
from filrouge.apps.diligence.steps.opening import asking, opening
from filrouge.apps.diligence.steps.publishing import publishing
from filrouge.apps.diligence.steps.research import note_taking, researching, scoring
from filrouge.apps.diligence.steps.writing import writing
from filrouge.kit.texts import Language
from filrouge.models import default_model


def build_app(
    model: BaseLlm | None = None,
    *,
    lang: Language = "en",
    sanctions: Sequence[str | Path] = (),
    sources: Sources | None = None,
    researchers: Sequence[Researcher] = RESEARCHERS,
) -> App:
    """With no `model`, the summary comes from a template. `sanctions` serve every conversation."""
    resources = Resources(sources or connect(), Lists(read_sanctions(map(Path, sanctions))), lang)
    names = [researcher.__name__ for researcher in researchers]
    briefs = model is not None
    research = tuple(
        researching(resources, researcher, briefs=briefs) for researcher in researchers
    )
    join = JoinNode(name="join")
    scorer, publish = scoring(resources, names, briefs=briefs), publishing(resources)
    edges: list[Any] = [
        (START, opening(resources, names), {"research": research, "unresolved": asking(resources)}),
        *((node, note_taking(node.name, model), join) for node in research),
        (join, scorer),
        *(writing(resources, model, scorer, publish) if model else [(scorer, publish)]),
    ]
    workflow = Workflow(name="diligence", description="Vets a French supplier.", edges=edges)
    return App(name="diligence", root_agent=workflow, plugins=[StateGuard()])


app = build_app(default_model())
root_agent = app.root_agent
