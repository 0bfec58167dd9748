"""Sanctions lists in use: the App's own, and those uploaded to a conversation."""

import asyncio
import hashlib
from collections.abc import Sequence

from pydantic import TypeAdapter

from filrouge import InvalidInput
from filrouge.apps.diligence.archive import Archive
from filrouge.apps.diligence.documents.sanctions import SanctionsList
from filrouge.apps.diligence.keys import ListsReference
from filrouge.apps.diligence.screening import Screen

_LISTS = TypeAdapter(list[SanctionsList])
_CACHED = 4


def digest_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def pack(lists: Sequence[SanctionsList]) -> tuple[ListsReference, str]:
    content = _LISTS.dump_json(list(lists)).decode()
    reference = ListsReference(digest=digest_of(content), files=[each.name for each in lists])
    return reference, content


class Lists:
    """The screens of the sanctions lists in use."""

    def __init__(self, own: Sequence[SanctionsList]) -> None:
        self.digest = pack(own)[0].digest
        self._own = [Screen(own)] if own else []
        self._uploaded: dict[str, Screen] = {}  # by content, so nothing here is any one user's

    async def screens(self, archive: Archive, uploaded: ListsReference | None) -> list[Screen]:
        if uploaded is None:
            return self._own
        screen = self._uploaded.get(uploaded.digest)
        if screen is None:
            content = await archive.lists(uploaded.digest)
            if content is None:
                raise InvalidInput(f"upload {', '.join(uploaded.files)} again")
            screen = await asyncio.to_thread(lambda: Screen(_LISTS.validate_json(content)))
            self._uploaded[uploaded.digest] = screen
            if len(self._uploaded) > _CACHED:
                del self._uploaded[next(iter(self._uploaded))]
        return [*self._own, screen]
