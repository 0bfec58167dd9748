"""Where a conversation stands when a message comes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from google.adk.agents import Context
from google.adk.events import Event

from filrouge.apps.shop import masking
from filrouge.apps.shop.assistant import memory
from filrouge.apps.shop.assistant.wishes import Wish
from filrouge.apps.shop.language import plain
from filrouge.apps.shop.records import Customer
from filrouge.apps.shop.rules import sku_key
from filrouge.apps.shop.texts import tell
from filrouge.apps.shop.tools.context import CART, CHECKOUT, PREPARED, customer_of, language_of


@dataclass(frozen=True)
class Situation:
    """The customer's last message, the events before and since, and the cart."""

    message: str
    earlier: Sequence[Event]
    since: Sequence[Event]
    lang: str
    customer: Customer
    cart: dict[str, int]
    address: str
    is_prepared: bool

    @classmethod
    def of(cls, context: Context) -> "Situation":
        events = context.session.events
        at = max((n for n, event in enumerate(events) if memory.is_message(event)), default=-1)
        checkout = CHECKOUT.get(context)
        return cls(
            masking.clean(memory.text_of(events[at])).strip() if at >= 0 else "",
            events[: max(at, 0)],
            events[at + 1 :],
            language_of(context),
            customer_of(context),
            CART.get(context),
            checkout.address if checkout else "",
            PREPARED.get(context) is not None,
        )

    @property
    def asked(self) -> memory.Plan:
        return memory.last_question(self.earlier)

    def say(self, key: str, /, **facts: object) -> str:
        return tell(self.lang, key, **facts)

    def held(self, sku: str) -> int:
        return sum(units for each, units in self.cart.items() if sku_key(each) == sku_key(sku))

    def spellings_of(self, wish: Wish) -> list[str]:
        """The message's words, as typed, that are all that the wish names: it may be a SKU."""
        typed = (word.strip(".,;:!?()\"'") for word in self.message.split())
        return [word for word in typed if set(plain(word).split()) >= set(wish.words)]

    def as_typed(self, words: Sequence[str]) -> str:
        typed = {plain(word): word for word in re.findall(r"\w+", self.message)}
        return " ".join(typed.get(word, word) for word in words)

    def has_said(self, text: str) -> bool:
        """Whether the customer has typed these very words, in this order."""
        typed = [self.message, *map(memory.text_of, filter(memory.is_message, self.earlier))]
        return any(f" {plain(text)} " in f" {plain(message)} " for message in typed)
