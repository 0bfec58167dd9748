"""What the researchers of one dossier are given."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date

from filrouge.apps.diligence.documents import Documents
from filrouge.apps.diligence.facts import Fact, fact
from filrouge.apps.diligence.identifiers import Supplier
from filrouge.apps.diligence.screening import Screen
from filrouge.apps.diligence.sources import Sources
from filrouge.apps.diligence.sources.http import SourceDown
from filrouge.apps.diligence.sources.registry import Company
from filrouge.kit.texts import Language


@dataclass
class Inquiry:
    """The supplier to research, with the sources and the buyer's documents."""

    supplier: Supplier
    lang: Language
    today: date
    sources: Sources
    documents: Documents
    screens: Callable[[], Awaitable[list[Screen]]]
    search_failure: str = ""
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)
    _asked: bool = field(default=False, init=False)
    _answer: Company | SourceDown | None = field(default=None, init=False)

    async def company(self) -> Company | None:
        """The register's record, fetched once for all researchers. Raises `SourceDown`."""
        if not self.supplier.number:  # the search by name has just failed
            raise SourceDown(self.search_failure)
        async with self._lock:
            if not self._asked:
                try:
                    self._answer = await self.sources.registry.find(self.supplier.number)
                except SourceDown as failure:
                    self._answer = failure
                self._asked = True
        if isinstance(self._answer, SourceDown):
            raise self._answer
        return self._answer

    def down(self, source: str, failure: SourceDown) -> Fact:
        return fact("source_down", source, self.today, service=source, reason=failure.reason)

    def months_since(self, day: date) -> int:
        return months_between(day, self.today)


def months_between(start: date, end: date) -> int:
    return 12 * (end.year - start.year) + end.month - start.month - (end.day < start.day)
