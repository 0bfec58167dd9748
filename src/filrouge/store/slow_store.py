"""A store whose commits take time, because races hide where they take none."""

import asyncio
import os

from filrouge.store.database import Change, Outcome
from filrouge.store.service import Store


class SlowStore(Store):
    """A `Store`, in memory by default, with half of `commit_seconds` on each side of a commit."""

    def __init__(
        self,
        uri: str | os.PathLike[str] | None = None,
        *,
        commit_seconds: float = 0.004,
        lease_seconds: float = 10,
    ) -> None:
        super().__init__(uri, lease_seconds=lease_seconds)
        commit = self._engine.db.commit

        async def slow_commit(change: Change) -> Outcome:
            await asyncio.sleep(commit_seconds / 2)
            outcome = await commit(change)
            await asyncio.sleep(commit_seconds / 2)
            return outcome

        self._engine.db.commit = slow_commit  # type: ignore[method-assign]
