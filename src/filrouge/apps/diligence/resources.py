"""What the workflow's steps share: the sources, the lists and the default language."""

from dataclasses import dataclass, field
from datetime import date
from weakref import WeakValueDictionary

from google.adk import Context, Event
from google.genai import types

from filrouge.apps.diligence import demo
from filrouge.apps.diligence.archive import Archive, filed_under
from filrouge.apps.diligence.documents import Documents
from filrouge.apps.diligence.keys import DEMO, DOCUMENTS, SANCTIONS, Dossier
from filrouge.apps.diligence.lists import Lists
from filrouge.apps.diligence.report import Snapshot
from filrouge.apps.diligence.researchers import Inquiry
from filrouge.apps.diligence.screening import Screen
from filrouge.apps.diligence.sources import Sources
from filrouge.kit.texts import Language, language_in


@dataclass
class Resources:
    """The sources, the lists and the default language of one workflow."""

    live_sources: Sources
    lists: Lists
    default_lang: Language
    # One for each turn under way, so that its researchers share one call to the register.
    _inquiries: WeakValueDictionary[str, Inquiry] = field(default_factory=WeakValueDictionary)

    def lang(self, ctx: Context) -> Language:
        return language_in(ctx.state, self.default_lang)

    def sources(self, ctx: Context) -> Sources:
        return demo.sources() if DEMO.get(ctx) else self.live_sources

    def documents(self, ctx: Context, dossier: Dossier) -> Documents:
        documents = DOCUMENTS.get(ctx)
        if not DEMO.get(ctx):
            return documents
        given = {name: value for name, value in documents if value}
        return demo.documents(dossier.supplier.siren).model_copy(update=given)

    async def previous(self, ctx: Context, dossier: Dossier) -> Snapshot | None:
        """The report that this one is compared with."""
        fictional, siret = DEMO.get(ctx), dossier.supplier.siret
        subject = filed_under(dossier.subject, fictional)
        return await Archive.of(ctx).previous(subject, siret and filed_under(siret, fictional))

    def inquiry(self, ctx: Context, dossier: Dossier) -> Inquiry:
        if inquiry := self._inquiries.get(ctx.invocation_id):
            return inquiry
        uploaded, fictional = SANCTIONS.get(ctx), DEMO.get(ctx)

        async def screens() -> list[Screen]:
            if fictional and not uploaded:
                return [demo.screen()]
            return await self.lists.screens(Archive.of(ctx), uploaded)

        inquiry = Inquiry(
            dossier.supplier,
            self.lang(ctx),
            date.today(),
            self.sources(ctx),
            self.documents(ctx, dossier),
            screens,
            dossier.search_failure,
        )
        self._inquiries[ctx.invocation_id] = inquiry
        return inquiry


def progress(step: str, status: str) -> Event:
    """An event that tells a terminal or a page where a step stands."""
    return Event(custom_metadata={"diligence": {"step": step, "status": status}})


def speech(text: str) -> types.Content:
    return types.Content(role="model", parts=[types.Part(text=text)])
