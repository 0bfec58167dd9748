"""The first step, from a message to one company. Nothing is guessed."""

import time
from collections.abc import Sequence
from typing import Any

from google.adk import Context, Event
from google.adk.workflow import FunctionNode

from filrouge import InvalidInput, Key
from filrouge.apps.diligence import keys
from filrouge.apps.diligence.archive import RESUME_SECONDS, Archive, digest_of, filed_under
from filrouge.apps.diligence.filing import Folder, owner_of
from filrouge.apps.diligence.identifiers import Supplier, parse_supplier
from filrouge.apps.diligence.keys import Candidate, Dossier, Unresolved
from filrouge.apps.diligence.labels import LABELS
from filrouge.apps.diligence.lists import KeptLists
from filrouge.apps.diligence.names import words
from filrouge.apps.diligence.render import escape
from filrouge.apps.diligence.resources import Resources, speech
from filrouge.apps.diligence.sources.http import SourceDown
from filrouge.apps.diligence.sources.registry import Matches
from filrouge.kit.texts import Language

_REFUSALS = ("HTTP 400", "HTTP 422")  # of the search itself: no outage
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
        archive = Archive.of(ctx)
        if isinstance(outcome, Unresolved):
            keys.UNRESOLVED.set(ctx, outcome)
            await archive.note_problem(ctx.session.id, outcome.in_one_line())
            ctx.route = "unresolved"
            return
        await archive.note_problem(ctx.session.id, "")
        outcome = await _with_documents(resources, ctx, outcome)
        stale = list(_CONCLUSIONS)
        if outcome != keys.DOSSIER.get(ctx):
            stale += [key(name) for name in researchers for key in (keys.data_key, keys.notes_key)]
        for key in stale:
            if key.name in ctx.state:
                key.delete(ctx)
        keys.DOSSIER.set(ctx, outcome)
        demo = keys.DEMO.get(ctx)
        await archive.open(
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
    """A dossier's subject never changes: a name that was found once is not searched for again."""
    lang, demo, earlier = resources.lang(ctx), keys.DEMO.get(ctx), keys.DOSSIER.get(ctx)
    dossier = Dossier(
        asked=asked.key, number=asked.number, name=asked.name, opened_at=time.time(), demo=demo
    )
    if earlier:
        if not _is_same(earlier, asked, keys.UNRESOLVED.get(ctx)) or earlier.demo == (not demo):
            name = f"SIREN {earlier.supplier.siren}" if earlier.number else earlier.name
            return Unresolved(message=LABELS(lang, "other_supplier", name=name))
        known = keys.SUPPLIER.get(ctx)
        dossier.asked, dossier.number = earlier.asked, asked.number or earlier.number
        named = known and not known.name.isdigit() and earlier.number
        dossier.name = known.name if known and named else earlier.name
    if dossier.number:
        return dossier
    try:
        matches = await resources.sources(ctx).registry.search(dossier.name)
    except SourceDown as failure:
        if failure.reason in _REFUSALS:
            return Unresolved(message=LABELS(lang, "unsearchable", name=dossier.name))
        dossier.number = await Archive.of(ctx).subject_of(filed_under(dossier.asked, demo))
        dossier.search_failure = "" if dossier.number else failure.reason
    else:
        if doubt := _doubt(dossier.name, matches, lang):
            return doubt
        dossier.number, dossier.name = matches.results[0].siren, matches.results[0].name
    return dossier


def _is_same(earlier: Dossier, asked: Supplier, doubt: Unresolved | None) -> bool:
    if asked.key in (earlier.asked, earlier.name.casefold()):
        return True
    if earlier.number:
        return asked.siren == earlier.supplier.siren
    # Its name was searched for again, and this is one of the companies that bear it.
    return doubt is not None and any(each.siren == asked.siren for each in doubt.candidates)


async def _with_documents(resources: Resources, ctx: Context, dossier: Dossier) -> Dossier:
    """Give the run its supplier's documents. Returns the interrupted dossier, if it can go on."""
    archive, demo = Archive.of(ctx), keys.DEMO.get(ctx)
    folder = Folder(archive, owner_of(dossier, ctx.session.id, demo))
    unfiled = Folder(archive, owner_of(None, ctx.session.id, demo))
    for document in await unfiled.documents():
        await unfiled.move(document, folder.owner)
    await folder.take_in(ctx.state.to_dict())
    held = await folder.as_state()
    for key in (keys.DOCUMENTS, keys.SANCTIONS, keys.FILED):
        if ctx.state.get(key.name) != held[key.name]:
            ctx.state[key.name] = held[key.name]
    kept = [each.digest for each in await KeptLists(ctx, archive.app_name).all()]
    given = (resources.lang(ctx), resources.lists.digest, resources.live_sources.urls, demo)
    dossier.inputs = digest_of(dossier.number, *given, kept, held[keys.FILED.name])
    earlier = keys.DOSSIER.get(ctx)
    if earlier and earlier.number and earlier.inputs == dossier.inputs:
        recent = dossier.opened_at - earlier.opened_at < RESUME_SECONDS
        if recent and keys.REPORT.get(ctx) is None:
            return earlier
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
