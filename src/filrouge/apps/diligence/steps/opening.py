"""The first step, from a message to one company. Nothing is guessed."""

import time
from collections.abc import Sequence
from typing import Any

from google.adk import Context, Event
from google.adk.workflow import FunctionNode

from filrouge import InvalidInput, Key
from filrouge.apps.diligence import keys
from filrouge.apps.diligence.archive import RESUME_SECONDS, Archive, filed_under
from filrouge.apps.diligence.identifiers import Supplier, parse_supplier
from filrouge.apps.diligence.keys import Candidate, Dossier, Unresolved
from filrouge.apps.diligence.labels import LABELS
from filrouge.apps.diligence.lists import digest_of
from filrouge.apps.diligence.names import words
from filrouge.apps.diligence.render import escape
from filrouge.apps.diligence.resources import Resources, speech
from filrouge.apps.diligence.sources.http import SourceDown
from filrouge.apps.diligence.sources.registry import Matches
from filrouge.kit.texts import Language

_CONCLUSIONS: tuple[Key[Any], ...] = (
    *(keys.UNRESOLVED, keys.SUPPLIER, keys.ASSESSMENT, keys.REPORT, keys.ANALYSIS),
    *(keys.ROUNDS, keys.DRAFT, keys.VERDICT, keys.CRITIQUE, keys.MODEL_ERROR),
)


def opening(resources: Resources, researchers: Sequence[str]) -> FunctionNode:
    async def identify(ctx: Context) -> None:
        ctx.event_author = "identify"
        parts = ctx.user_content.parts if ctx.user_content else None
        message = " ".join(part.text or "" for part in parts or [])
        try:
            outcome = await _open(resources, ctx, parse_supplier(message, resources.lang(ctx)))
        except InvalidInput as error:
            outcome = Unresolved(message=str(error))
        if isinstance(outcome, Unresolved):
            keys.UNRESOLVED.set(ctx, outcome)
            ctx.route = "unresolved"
            return
        stale = list(_CONCLUSIONS)
        if outcome != keys.DOSSIER.get(ctx):
            stale += [key(name) for name in researchers for key in (keys.data_key, keys.notes_key)]
        for key in stale:
            if key.name in ctx.state:
                key.delete(ctx)
        keys.DOSSIER.set(ctx, outcome)
        demo = keys.DEMO.get(ctx)
        await Archive.of(ctx).open(
            ctx.session.id,
            filed_under(outcome.asked, demo),
            filed_under(outcome.subject, demo),
            outcome.opened_at,
        )
        ctx.route = "research"

    return FunctionNode(func=identify)


def asking(resources: Resources) -> FunctionNode:
    def ask(ctx: Context) -> Event:
        ctx.event_author = "identify"
        unresolved = keys.UNRESOLVED.get(ctx)
        assert unresolved is not None
        lines = [f"- {escape(line)}" for line in candidate_lines(unresolved, resources.lang(ctx))]
        return Event(content=speech("\n".join([escape(unresolved.message), *lines])))

    return FunctionNode(func=ask)


def candidate_lines(unresolved: Unresolved, lang: Language) -> list[str]:
    return [
        f"{each.siren} {each.name}, {each.address}".removesuffix(", ")
        + f" ({LABELS(lang, 'closed')})" * each.closed
        for each in unresolved.candidates
    ]


async def _open(resources: Resources, ctx: Context, asked: Supplier) -> Dossier | Unresolved:
    lang = resources.lang(ctx)
    given = (keys.DEMO.get(ctx), keys.DOCUMENTS.get(ctx), keys.SANCTIONS.get(ctx))
    inputs = digest_of(asked.key, lang, resources.lists.digest, resources.live_sources.urls, *given)
    now = time.time()
    earlier = keys.DOSSIER.get(ctx)
    if earlier and earlier.number:
        if asked.key != earlier.asked and asked.siren != earlier.supplier.siren:
            # Its files and its history are about another supplier.
            return Unresolved(message=LABELS(lang, "other_supplier", siren=earlier.supplier.siren))
        recent = now - earlier.opened_at < RESUME_SECONDS
        if recent and earlier.inputs == inputs and keys.REPORT.get(ctx) is None:
            return earlier
    dossier = Dossier(
        asked=asked.key, number=asked.number, name=asked.name, opened_at=now, inputs=inputs
    )
    if asked.name:
        try:
            matches = await resources.sources(ctx).registry.search(asked.name)
        except SourceDown as failure:
            dossier.search_failure = failure.reason
        else:
            if doubt := _doubt(asked.name, matches, lang):
                return doubt
            dossier.number, dossier.name = matches.results[0].siren, matches.results[0].name
    return dossier


def _doubt(name: str, matches: Matches, lang: Language) -> Unresolved | None:
    """The search also matches addresses and officers, so a sole result must bear the name too."""
    found, wanted = matches.results, words(name)
    if not found:
        return Unresolved(message=LABELS(lang, "unknown_name", name=name))
    total = max(matches.total_results, len(found))
    borne = words(f"{found[0].name} {found[0].full_name} {found[0].acronym}")
    if total == 1 and set(wanted) <= set(borne):
        return None
    return Unresolved(
        message=LABELS(lang, "ambiguous", name=name, shown=len(found), total=total),
        candidates=[
            Candidate(
                siren=c.siren, name=c.name, address=c.head_office.address, closed=c.state == "C"
            )
            for c in sorted(found, key=lambda company: words(company.name) != wanted)
        ],
    )
