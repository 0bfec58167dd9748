"""Message ids made of a client's idempotency key and of the request that came with it."""

import hashlib
import json
from typing import Self

from filrouge.errors import InvalidInput
from filrouge.store import ConversationLog

MESSAGE = "message:"  # starts the stored form of a caller's message id
_DIGITS = 32


class KeyReused(InvalidInput):
    """The idempotency key came earlier with another request."""


class KeyedId(str):
    """A message id whose turn is refused, under the lease, if its key has served another."""

    @classmethod
    def of(cls, key: str, request: object) -> Self:
        return cls(_digest(key) + _digest(request))

    async def check(self, log: ConversationLog) -> None:
        if await _stored_id(log, self[:_DIGITS]) not in (None, MESSAGE + self):
            raise KeyReused("This Idempotency-Key was used for a different request.")


async def is_received(log: ConversationLog, key: str) -> bool:
    """Whether a turn has begun under this key, and stored its message or its call."""
    return await _stored_id(log, _digest(key)) is not None


async def _stored_id(log: ConversationLog, key_digest: str) -> str | None:
    first, last = (f"{MESSAGE}{key_digest}{digit * _DIGITS}" for digit in "0f")
    return await log.message_id_between(first, last)


def _digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=repr)
    return hashlib.blake2b(text.encode(), digest_size=_DIGITS // 2).hexdigest()
