"""How much a user may store in conversations, and how much of it may be in memory at once."""

import asyncio
import contextlib
import math
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator

from filrouge.server.config import Limits
from filrouge.server.refusals import Refusal, too_many
from filrouge.store import Address, Scales, Size, Store

RECOUNT_SECONDS = 10  # how late one process may learn what the others have stored
ACCOUNTS = 5000
BODY_COPIES = 4  # that a waiting turn keeps


class _Account:
    """What one user has in one application, as far as this process knows."""

    def __init__(self, scales: Scales) -> None:
        self.scales = scales
        self.sizes: dict[str, Size] = {}
        self.total = 0  # at the last count, plus at least what was seen to come since
        self._counted_at = -math.inf
        self._counting = asyncio.Lock()

    async def count(self, unless_within: float) -> None:
        if unless_within and self._counting.locked() and self.sizes:
            return  # the earlier figures will do meanwhile
        since = time.monotonic() - unless_within
        async with self._counting:
            if self._counted_at < since:
                began, before = time.monotonic(), self.total
                self.sizes = await self.scales.all(self.sizes)
                self.total += sum(size.total for size in self.sizes.values()) - before
                self._counted_at = began

    async def weigh(self, session_id: str) -> Size:
        found = await self.scales.some({session_id: self.sizes.get(session_id, Size())})
        size = found.get(session_id, Size())
        self.total += max(size.total - self.sizes.get(session_id, Size()).total, 0)
        self.sizes.update(found)
        return size


class Quotas:
    """Refuses a write before it stores anything. A turn that has begun may pass a limit."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits = store, limits
        self._accounts: OrderedDict[tuple[str, str], _Account] = OrderedDict()
        self._loaded: Counter[str] = Counter()  # by user
        self._running: dict[Address, tuple[int, int]] = {}  # its turns, and its weight

    async def check_new(self, address: Address, brought: int) -> None:
        account, most = await self._charge(address, brought), self._limits.conversations
        if len(account.sizes) >= most:
            await account.count(unless_within=0)
        if len(account.sizes) >= most and address.session_id not in account.sizes:
            raise _exceeded(f"You have {most:,} conversations here, which is the limit.")
        account.sizes.setdefault(address.session_id, Size())

    async def check_write(self, address: Address, brought: int) -> int:
        """Gives the conversation's weight."""
        account, limits = await self._charge(address, brought), self._limits
        size = await account.weigh(address.session_id)
        if size.total + brought > limits.conversation_bytes:
            raise _full(f"This conversation would pass {limits.conversation_bytes:,} bytes.")
        most = limits.state_bytes
        if size.writes > most and await account.scales.state(address.session_id) > most:
            raise _full(f"This conversation's state is over {most:,} bytes.")
        return size.total

    async def check_history(self, address: Address, key: str, limit: int) -> None:
        most = self._limits.state_bytes
        scales = self._account(address).scales
        if limit > 1 and await scales.latest_writes(address.session_id, key, limit) > most:
            detail = f"These values weigh over {most:,} bytes. Give a smaller `limit`."
            raise Refusal(413, "too_large", detail)

    @contextlib.contextmanager
    def in_memory(self, address: Address, weight: int, brought: int) -> Iterator[None]:
        """Counts a turn's body, and its conversation once. A user's only turn always runs."""
        user, body, limits = address.user_id, BODY_COPIES * brought, self._limits
        turns, weight = self._running.get(address, (0, weight))
        added = body + (0 if turns else weight)
        most = limits.conversation_bytes + limits.state_bytes
        if self._loaded[user] and self._loaded[user] + added > most:
            raise too_many("queue_full", "Your turns under way are too large. Nothing was stored.")
        self._loaded[user] += added
        self._running[address] = turns + 1, weight
        try:
            yield
        finally:
            if turns := self._running.pop(address)[0] - 1:
                self._running[address] = turns, weight
            self._loaded[user] -= body + (0 if turns else weight)
            if not self._loaded[user]:
                del self._loaded[user]

    async def _charge(self, address: Address, brought: int) -> _Account:
        account, most = self._account(address), self._limits.history_bytes
        await account.count(unless_within=RECOUNT_SECONDS)
        if account.total + brought > most:
            await account.count(unless_within=0)  # they may have deleted some
        if account.total + brought > most:
            raise _exceeded(f"Your conversations would pass {most:,} bytes.")
        account.total += 2 * brought  # in an event, and in a key
        return account

    def _account(self, address: Address) -> _Account:
        owner = address.app_name, address.user_id
        if owner not in self._accounts:
            self._accounts[owner] = _Account(Scales(self._store, *owner))
        self._accounts.move_to_end(owner)
        if len(self._accounts) > ACCOUNTS:
            self._accounts.popitem(last=False)
        return self._accounts[owner]


def _exceeded(cause: str) -> Refusal:
    return Refusal(413, "quota_exceeded", f"{cause} Delete a conversation. Nothing was stored.")


def _full(cause: str) -> Refusal:
    return Refusal(413, "conversation_full", f"{cause} Start a new one. Nothing was stored.")
