"""The due-diligence workflow. Send it a SIREN, a SIRET or a name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.adk.apps import App
from google.adk.models import BaseLlm
from google.adk.workflow import START, JoinNode, Workflow

from filrouge import StateGuard
from filrouge.apps.diligence.documents.sanctions import SanctionsList, read_list
from filrouge.apps.diligence.documents.sanctions.entries import join_aliases
from filrouge.apps.diligence.lists import Lists
from filrouge.apps.diligence.researchers import RESEARCHERS, Researcher
from filrouge.apps.diligence.resources import Resources
from filrouge.apps.diligence.sources import Sources, connect
from filrouge.apps.diligence.steps.opening import asking, opening
from filrouge.apps.diligence.steps.publishing import publishing
from filrouge.apps.diligence.steps.research import researching, scoring
from filrouge.apps.diligence.steps.writing import writing
from filrouge.kit.texts import Language
from filrouge.models import default_model


def build_app(
    model: BaseLlm | None = None,
    *,
    lang: Language = "en",
    sanctions: Sequence[str | Path | SanctionsList] = (),
    sources: Sources | None = None,
    researchers: Sequence[Researcher] = RESEARCHERS,
    summary_seconds: float = 90,
) -> App:
    """`sanctions` serve every conversation. The report is published before `model` is asked
    anything, and it then has `summary_seconds` to add its summary."""
    own = [
        each if isinstance(each, SanctionsList) else read_list(Path(each))[0] for each in sanctions
    ]
    join_aliases(own)
    resources = Resources(sources or connect(), Lists(own), lang)
    names = [researcher.__name__ for researcher in researchers]
    research = tuple(researching(resources, researcher) for researcher in researchers)
    join = JoinNode(name="join")
    publish = publishing(resources, summary_seconds if model else None)
    edges: list[Any] = [
        (START, opening(resources, names), {"research": research, "unresolved": asking(resources)}),
        *((node, join) for node in research),
        (join, scoring(names), publish),
        *(writing(model, names, publish) if model else []),
    ]
    workflow = Workflow(name="diligence", description="Vets a French supplier.", edges=edges)
    return App(name="diligence", root_agent=workflow, plugins=[StateGuard()])


app = build_app(default_model())
root_agent = app.root_agent
