"""The suppliers that a buyer follows, each with its latest report."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from filrouge import InvalidInput
from filrouge.apps.diligence import keys
from filrouge.apps.diligence.archive import MINE, SCHEMA, Archive, digest_of, filed_under
from filrouge.apps.diligence.filing import Folder, owner_of
from filrouge.apps.diligence.identifiers import Supplier
from filrouge.apps.diligence.labels import LABELS, label
from filrouge.apps.diligence.render import change_lines
from filrouge.apps.diligence.report import Direction, Identity, Snapshot
from filrouge.apps.diligence.scoring import Band
from filrouge.apps.diligence.supplier_list import MAX_SUPPLIERS, Entry
from filrouge.apps.diligence.wording import reworded
from filrouge.kit.texts import Language

_FIRST: dict[Direction | None, int] = {"worse": 0, "less_checked": 1, "better": 2}


class _Kept(Snapshot):
    supplier: Identity | None = None


class Holding(BaseModel):
    """One supplier of a portfolio, and where it stands."""

    key: str
    name: str
    siren: str | None = None
    ask: str
    """The message that vets it. Empty if its line of the list could not be used."""
    session_id: str
    """The conversation to send that to."""
    dossier: str | None = None
    """The conversation of its latest report."""
    problem: str = ""
    """Why the last attempt gave no report."""
    rank: int | None = None
    date: str | None = None
    score: int | None = None
    band: Band | None = None
    direction: Direction | None = None
    flags: list[str] = []
    gaps: list[str] = []
    warnings: list[str] = []
    changes: list[str] = []


@dataclass(frozen=True)
class Portfolio:
    """One user's portfolio."""

    archive: Archive

    async def add(self, entries: Sequence[Entry]) -> int:
        """Gives how many were new. A line that cannot be used is kept too, so that it is seen."""
        where = (self.archive.app_name, self.archive.user_id)
        async with SCHEMA.transaction(self.archive.database) as tx:
            await tx.execute(f"DELETE FROM diligence_portfolio WHERE {MINE} AND ask = ''", *where)
            held = await tx.fetch(f"SELECT key FROM diligence_portfolio WHERE {MINE}", *where)
            known = {row["key"] for row in held}
            new = {key: entry for entry in entries if (key := _key(entry)) not in known}
            if len(known) + len(new) > MAX_SUPPLIERS:
                raise InvalidInput(f"A portfolio holds at most {MAX_SUPPLIERS:,} suppliers.")
            for key, entry in new.items():
                ask = entry.supplier.number or entry.supplier.name if entry.supplier else ""
                await tx.execute(
                    "INSERT INTO diligence_portfolio VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
                    " ON CONFLICT DO NOTHING",
                    *(*where, key, entry.name or entry.text or f"#{entry.line}", ask),
                    *(_session(key), entry.problem, time.time()),
                )
        for entry in entries:
            if entry.supplier:
                # A name has no SIREN yet, so its documents wait in its conversation.
                siren, waiting = entry.supplier.siren, owner_of(None, _session(_key(entry)), False)
                folder = Folder(self.archive, filed_under(siren, False) if siren else waiting)
                await folder.take_in({keys.DOCUMENTS.name: entry.documents})
        return sum(bool(entry.supplier) for entry in new.values())

    async def entries(self) -> list[Entry]:
        """The suppliers, as a batch takes them."""
        holdings = sorted(await self.holdings(), key=lambda holding: holding.key)
        return [
            Entry(line, each.name, supplier_of(each), session_id=each.session_id)
            if each.ask
            else Entry(line, each.name, outcome=keys.Unresolved(message=each.problem))
            for line, each in enumerate(holdings, 1)
        ]

    async def remove(self, key: str) -> None:
        """Its reports and documents stay."""
        await self.archive.write(f"DELETE FROM diligence_portfolio WHERE {MINE} AND key = ?", key)

    async def holdings(self, lang: Language = "en") -> list[Holding]:
        """What changed comes first, worst first; then the riskiest; then those with no report."""
        dossiers = await self.archive.rows(
            f"SELECT session_id, asked, subject FROM diligence_dossiers WHERE {MINE}"
            " ORDER BY opened_at"
        )
        by_session = {row["session_id"]: row["subject"] for row in dossiers}
        by_request = {row["asked"]: row["subject"] for row in dossiers}
        latest = await self._latest()
        found: list[tuple[Holding, _Kept | None]] = []
        query = f"SELECT * FROM diligence_portfolio WHERE {MINE} ORDER BY added_at, key"
        for row in await self.archive.rows(query):
            holding = Holding.model_validate(dict(row))
            supplier = supplier_of(holding)
            asked = filed_under(supplier.siren or supplier.key, False)
            subject = by_session.get(holding.session_id) or by_request.get(asked, asked)
            if holding.ask and not supplier.number and (siren := subject[5:]).isdigit():
                holding.ask = siren  # the buyer has chosen among its namesakes
            # Two establishments of one company each keep their own report.
            own = latest.get(holding.session_id) if supplier.siret else None
            holding.dossier, kept = own or latest.get(subject) or (None, None)
            found.append((_described(holding, kept, lang), kept))
        ranked = sorted(found, key=lambda pair: -pair[1].standing if pair[1] else 1)
        for rank, (holding, kept) in enumerate(ranked, 1):
            holding.rank = rank if kept else None
        return sorted((h for h, _ in ranked), key=lambda h: _FIRST.get(h.direction, len(_FIRST)))

    async def _latest(self) -> dict[str, tuple[str, _Kept]]:
        """Each company's latest report, and that of each of the portfolio's conversations."""
        rows = await self.archive.rows(
            "SELECT session_id, subject, snapshot FROM diligence_dossiers d"
            f" WHERE {MINE} AND snapshot IS NOT NULL AND (session_id LIKE 'portfolio-%'"
            " OR finished_at = (SELECT max(finished_at) FROM diligence_dossiers"
            " WHERE app_name = d.app_name AND user_id = d.user_id AND subject = d.subject))"
            " ORDER BY finished_at"
        )
        latest = {}
        for row in rows:
            report = row["session_id"], _Kept.model_validate_json(row["snapshot"])
            latest[row["subject"]] = latest[row["session_id"]] = report
        return latest


def supplier_of(holding: Holding) -> Supplier:
    return Supplier(number=holding.ask) if holding.ask.isdigit() else Supplier(name=holding.ask)


def _session(key: str) -> str:
    return f"portfolio-{digest_of(key)[:24]}"


def _key(entry: Entry) -> str:
    return entry.supplier.key if entry.supplier else f"line {entry.line}"


def _described(holding: Holding, kept: _Kept | None, lang: Language) -> Holding:
    holding.siren = supplier_of(holding).siren or None
    if kept is None:
        return holding
    if kept.supplier and not kept.supplier.name.isdigit():
        holding.name = kept.supplier.name
    holding.date, holding.score, holding.band = kept.date, kept.risk.score, kept.risk.band
    holding.flags = [reworded(flag, lang).text for flag in kept.flags]
    holding.warnings = [reworded(each, lang).text for each in kept.warnings]
    holding.gaps = [
        LABELS(lang, "pair", name=label(lang, name), value=reworded(gap, lang).text)
        for name, check in kept.checks.items()
        for gap in check.gaps
    ]
    if kept.changes:
        holding.direction = kept.changes.direction
        if holding.direction != "same":
            holding.changes = change_lines(kept, lang, flags_only=True)
    if holding.problem:  # its report is an earlier one
        holding.direction, holding.changes = "less_checked", []
    return holding
