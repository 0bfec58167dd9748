"""A dossier's state. All of it is scoped to its conversation."""

from pydantic import BaseModel

from filrouge import Key
from filrouge.apps.diligence.documents import Documents
from filrouge.apps.diligence.facts import Findings
from filrouge.apps.diligence.identifiers import Supplier
from filrouge.apps.diligence.report import Identity, Report
from filrouge.apps.diligence.scoring import Assessment


class Dossier(BaseModel):
    """The supplier that a conversation is vetting, and how it was asked for."""

    asked: str
    """`Supplier.key` of the request."""
    number: str
    name: str
    opened_at: float
    inputs: str = ""
    """A digest of all that the research depends on, the sources' answers aside."""
    search_failure: str = ""
    """Why a name has no number."""
    demo: bool | None = None
    """Whether the supplier is fictional. None in a dossier stored by an earlier version."""

    @property
    def supplier(self) -> Supplier:
        return Supplier(self.number, self.name)

    @property
    def subject(self) -> str:
        """What two dossiers on one company have in common."""
        return self.supplier.siren or self.asked


class Candidate(BaseModel):
    """A company that a name may mean."""

    siren: str
    name: str
    address: str
    closed: bool


class Unresolved(BaseModel):
    """Why a message opened no dossier."""

    message: str
    candidates: list[Candidate] = []

    def in_one_line(self) -> str:
        return f"{self.message} {', '.join(each.siren for each in self.candidates)}".strip()


class ListsReference(BaseModel):
    """The name of uploaded sanctions lists. They are too large for state, so are in the archive."""

    digest: str
    files: list[str]
    parts: list[str] = []
    """The digests of lists that were uploaded one by one."""


# Set by trusted code, before or with the message.
DEMO = Key("demo", bool, default=False)
DOCUMENTS = Key("documents", Documents, default=Documents())
SANCTIONS: Key[ListsReference | None] = Key("sanctions", ListsReference | None, default=None)
SUMMARISE = Key("summarise", bool, default=True)
# The digests of the documents above that come from the supplier's folder. Any other is put there.
FILED = Key("filed", list[str], default=[])

# Written by the workflow, in this order.
UNRESOLVED: Key[Unresolved | None] = Key("unresolved", Unresolved | None, default=None)
DOSSIER: Key[Dossier | None] = Key("dossier", Dossier | None, default=None)
SUPPLIER: Key[Identity | None] = Key("supplier", Identity | None, default=None)
ASSESSMENT: Key[Assessment | None] = Key("assessment", Assessment | None, default=None)
REPORT: Key[Report | None] = Key("report", Report | None, default=None)
SUMMARY_DUE = Key("summary_due", float, default=0.0)
ANALYSIS = Key("analysis", str, default="")
ROUNDS = Key("rounds", int, default=0)
DRAFT = Key("draft", str, default="")
VERDICT = Key("verdict", str, default="")
CRITIQUE = Key("critique", str, default="")
MODEL_ERROR = Key("model_error", str, default="")


def data_key(researcher: str) -> Key[Findings | None]:
    return Key(f"data_{researcher}", Findings | None, default=None)


def notes_key(researcher: str) -> Key[str]:
    return Key(f"notes_{researcher}", str, default="")
