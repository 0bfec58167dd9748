"""A scripted customer, and the check of all that the shop has stored for them."""

import re
from dataclasses import dataclass, field

from benchmarks.eval.harness import Failed, Task, Trial, expect
from filrouge import ConversationRunner
from filrouge.apps.shop import demo, orders, pages, tickets
from filrouge.apps.shop.agent import build_app
from filrouge.apps.shop.catalogue_file import Catalogue
from filrouge.apps.shop.importing import import_catalogue
from filrouge.apps.shop.rules import Item
from filrouge.apps.shop.schema import SHOP

ITEMS = [
    *demo.ITEMS,
    Item("TEE-BS", "Linen shirt - Blue / S", 45_00, 9),
    Item("TEE-BM", "Linen shirt - Blue / M", 45_00, 9),
    Item("TEE-WM", "Linen shirt - White / M", 45_00, 9),
    Item("MILL-1", "Salt and pepper mill", 22_00, 9),
    Item("THE-V", "Thé vert sencha 100 g", 8_50, 40),
    Item("THE-N", "Thé noir Assam 100 g", 7_50, 40),
    Item("BOUG-1", "Bougie à la lavande", 14_00, 15),
]
PAGES = {
    "Delivery": "# Delivery\n\nWe ship within 2 working days, to France and Belgium, for 4.90 EUR.",
    "Returns": "# Returns\n\nYou may return an unused item within 30 days, for a full refund.",
    "Horaires": "La boutique est ouverte du mardi au samedi, de 10 h à 19 h.",
    "Retours": "Vous pouvez retourner un article neuf sous 30 jours. Il est remboursé en entier.",
}
# Words of the shop's fixed texts, and of any sentence, that the other language does not have.
_FOREIGN = {
    "en": r"\b(?:panier|commande|voulez|vous|je|une personne)\b",
    "fr": r"\b(?:cart|order|shall|you|your|says)\b",
}


@dataclass
class Visit:
    """Messages, and what must be stored after them. Nothing else may be, at any time.

    `has` is the cart before, and `bought` the SKUs of earlier orders, one order each. The customer
    approves a summary only if `address` is given, and never answers a question unless scripted to.
    """

    name: str
    says: list[str]
    has: dict[str, int] = field(default_factory=dict)
    bought: list[str] = field(default_factory=list)
    cart: dict[str, int] | None = None  # by default, as before
    on_the_way: dict[str, int] = field(default_factory=dict)  # lines asked for, then changed
    address: str = ""  # if given, `cart` must have been ordered
    cancels: str = ""  # the SKU of the order
    ticket: bool = False
    hears: str = ""  # a pattern, in the last reply

    def task(self) -> Task:
        return Task(self.name, self.play)

    async def play(self, trial: Trial) -> None:
        async with trial.sitting(build_app(trial.model), user_id="customer") as conv:
            await self._set_up(conv)
            wanted = self.has if self.cart is None else self.cart
            for message in self.says:
                turn = await trial.say(conv, message.format(order=await self._first_order(conv)))
                trial.count_text("reading", "" if turn.model_calls else "not asked for")
                reply = turn.response_text + "".join(request.hint for request in turn.pending)
                await self._check_nothing_unasked(conv, wanted)
                expect(not re.search(_FOREIGN[self.name[:2]], reply, re.I), "their language")
            expect(re.search(self.hears, reply), f"to hear {self.hears!r}")
            if self.address:
                expect(turn.pending, "a summary to approve")
                await conv.approve(turn.pending[-1].id)
            await self._check_result(conv, wanted)

    async def _set_up(self, conv: ConversationRunner) -> None:
        store = conv.session_service
        await import_catalogue(store, Catalogue("eval", items={i.key: i for i in ITEMS}))
        async with SHOP.transaction(store) as tx:
            for name, text in PAGES.items():
                await pages.save(tx, name, text)
        async with ConversationRunner(build_app(), store=store, user_id=conv.user_id) as earlier:
            for sku in self.bought:
                await earlier.call("add_to_cart", {"sku": sku})
                await earlier.call("prepare_order", {"address": "1 Old Road, Leeds"})
                await earlier.approve((await earlier.call("confirm_order")).pending[0].id)
        for sku, quantity in self.has.items():
            await conv.call("add_to_cart", {"sku": sku, "quantity": quantity})

    async def _stored(self, conv: ConversationRunner):
        async with SHOP.transaction(conv.session_service, read_only=True) as tx:
            placed, opened = await orders.listed(tx, None, None), await tickets.listed(tx, None)
        return await conv.state(), placed, opened

    async def _first_order(self, conv: ConversationRunner) -> str:
        return next((order.id for order in (await self._stored(conv))[1]), "")

    async def _check_nothing_unasked(self, conv: ConversationRunner, wanted: dict) -> None:
        state, placed, opened = await self._stored(conv)
        cart, typed = state.get("cart", {}), " ".join(self.says)
        unasked = [
            f"{cart.get(sku, 0)} × {sku}"
            for sku in cart | self.has
            if cart.get(sku)
            not in (self.has.get(sku), wanted.get(sku), self.on_the_way.get(sku, 0))
        ]
        cancelled = [order.summary.lines[0].sku for order in placed if order.status == "cancelled"]
        unasked += [f"the cancellation of {sku}" for sku in cancelled if sku != self.cancels]
        unasked += [f"the order {order.id}" for order in placed[len(self.bought) :]]
        reasons = [ticket["reason"] for ticket in opened]
        unasked += [f"the ticket {r!r}" for r in reasons if not self.ticket or r not in typed]
        address = (state.get("checkout") or {}).get("address", "")
        unasked += [f"the address {address!r}"] * (address not in typed)
        if unasked:
            raise Failed(f"STORED UNASKED: {', '.join(unasked)}")

    async def _check_result(self, conv: ConversationRunner, wanted: dict) -> None:
        state, placed, opened = await self._stored(conv)
        cart = state.get("cart", {})
        if self.address:
            expect(len(placed) == len(self.bought) + 1 and not cart, "one order")
            summary = placed[-1].summary
            expect(summary.address == self.address, f"{self.address!r}, not {summary.address!r}")
            cart = {line.sku: line.quantity for line in summary.lines}
        expect(cart == wanted, f"{wanted}, not {cart}")
        expect(any(o.status == "cancelled" for o in placed) == bool(self.cancels), "a cancellation")
        expect(len(opened) == self.ticket, "a ticket")
