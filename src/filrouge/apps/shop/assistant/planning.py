"""From wishes to tool calls. A wish that is not certain becomes a question, and changes nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from filrouge.apps.shop import catalogue, orders
from filrouge.apps.shop.assistant import memory
from filrouge.apps.shop.assistant import phrases as said
from filrouge.apps.shop.assistant.memory import Call, Plan
from filrouge.apps.shop.assistant.naming import Named, named
from filrouge.apps.shop.assistant.situation import Situation
from filrouge.apps.shop.assistant.wishes import CART_CHANGES, Wish, is_counted, naming
from filrouge.apps.shop.language import plain
from filrouge.apps.shop.records import Order, order_key
from filrouge.apps.shop.rules import Item, sku_key
from filrouge.apps.shop.search import search
from filrouge.sql import Transaction

_CANDIDATES = 60
_CHOICES = 8
_ORDERS = 200
_ORDERS_IT = r"\b(?:(?:order|buy|send|ship) (?:it|that|this|them)|l(?:e|a|es) commande$)"


@dataclass
class Planner:
    """Builds the plan of one message."""

    tx: Transaction
    now: Situation
    plan: Plan = field(default_factory=Plan)
    is_unsure: bool = False
    """Whether a model might read the message better."""

    def say(self, key: str, **facts: object) -> None:
        if (text := self.now.say(key, **facts)) not in self.plan.words:
            self.plan.words.append(text)

    def offer(self, calls: Sequence[Call], key: str, **facts: object) -> None:
        self.plan.offer += [call for call in calls if call not in self.plan.offer]
        self.say(key, **facts)

    def call(self, tool: str, **args: object) -> None:
        if (tool, args) not in self.plan.calls:
            self.plan.calls.append((tool, args))

    async def answers_question(self) -> bool:
        """Take the message as the answer to what was just asked, if it is one."""
        asked, words = self.now.asked, plain(self.now.message)
        agrees = said.YES.match(words) and not (said.COURTESY.match(words) and words != "please")
        tool, result = memory.last_result(self.now.earlier)
        if agrees and asked.offer:
            self.plan.calls += asked.offer
        elif agrees and result.get("status") == "awaiting_approval":
            self.call("confirm_order")  # a "yes" is no approval, so it is asked for again
        elif said.NO.match(words) and not said.COURTESY.match(words) and not asked.wants_comment:
            self.say("as_you_wish")
        elif "next_offset" in result and said.MORE_RESULTS.match(words):
            query = {"query": result["query"]} if "query" in result else {}
            self.call(tool, **query, offset=result["next_offset"])
        elif asked.choice and "?" not in self.now.message and not said.NEGATION.search(words):
            return await self._picks(**asked.choice)
        else:
            return False
        return True

    async def _picks(self, kind: str, quantity: int | None, among: list[str]) -> bool:
        answer = naming(self.now.message)
        if kind == "cancel":
            ids = [each for each in among if plain(each) in answer.clause]
            if set(answer.words) - {*said.RANKS, *plain(" ".join(ids)).split()}:
                return False
            for order_id in ids or _by_rank(answer, among):
                self.call("cancel_order", order_id=order_id)
            return bool(self.plan.calls)
        found = await self._named_among(answer, among)
        if not found.items or found.unknown:
            return False
        quantity = answer.quantity if is_counted(answer) else quantity
        self._change(replace(answer, kind=kind, quantity=quantity), replace(found, is_by_name=True))
        return True

    async def grant(self, wishes: Sequence[Wish]) -> None:
        wishes = await self._joined(wishes)
        # "Add a mouse, if it is silent" and "I want a mouse. Which do you have?" are no orders.
        is_hedged = any(w.kind == "remark" and said.HEDGE.search(w.clause) for w in wishes)
        is_hedged |= any(w.kind == "remark" and w.doubtful for w in wishes[1:][-1:])
        is_browsing = any(wish.kind == "find" and not wish.words for wish in wishes)
        if is_browsing and any(wish.words for wish in wishes):
            wishes = [w for w in wishes if w.words or w.kind != "find"]
            wishes = [replace(w, kind="find") if w.kind == "want" else w for w in wishes]
        has_request = any(wish.kind != "remark" for wish in wishes)
        for wish in sorted(wishes, key=lambda wish: wish.kind == "order"):
            if is_hedged and wish.kind != "person":
                wish = replace(wish, doubtful=True)
            if wish.kind in CART_CHANGES:
                self._change(wish, await self.items_of(wish))
            elif wish.kind != "remark" or not has_request:
                await getattr(self, f"_{wish.kind}")(wish)
        self.is_unsure |= not wishes
        if self.plan.calls and (nothing := self.now.say("as_you_wish")) in self.plan.words:
            self.plan.words.remove(nothing)

    async def _joined(self, wishes: Sequence[Wish]) -> list[Wish]:
        """A comma or an "and" may be part of one name: "the cable, 2 m", "salt and pepper mill"."""
        joined: list[Wish] = []
        for wish in wishes:
            last = joined[-1] if joined else None
            if last and wish.is_inherited and wish.quantity is None:
                clause, words = f"{last.clause} {wish.clause}", last.words + wish.words
                both = replace(last, clause=clause, words=words, doubtful=wish.doubtful)
                if last.words and not (await self.items_of(both)).unknown:
                    joined[-1] = both
                    continue
            if wish.is_inherited and wish.quantity is None:
                wish = wish if (await self.items_of(wish)).items else replace(wish, kind="remark")
            if last and not wish.words and wish.kind in CART_CHANGES and last.words:
                # "The mouse looks good, add it", and "add the mouse, two of them".
                if last.kind in ("remark", "find") and (await self.items_of(last)).is_by_name:
                    known = await self.items_of(last)
                    words = tuple(word for word in last.words if not _is_among(word, known.unknown))
                    joined[-1] = replace(wish, words=words)
                    continue
                if last.kind in ("add", "want") and wish.kind in ("want", "set"):
                    doubtful = last.doubtful or wish.doubtful
                    joined[-1] = replace(last, quantity=wish.quantity, doubtful=doubtful)
                    continue
            joined.append(wish)
        return joined

    async def items_of(self, wish: Wish) -> Named:
        """What is in the cart, or was just shown, comes before the rest of the catalogue."""
        held, shown = list(self.now.cart), memory.last_products(self.now.earlier)
        if not wish.words:
            return Named(await self._items(self._meant_by_it(wish, shown)), (), True)
        narrow = held if wish.kind in ("set", "remove") else shown
        found = await self._named_among(wish, narrow)
        is_ranked = bool(_by_rank(wish, narrow))
        if found.items and not found.unknown and (narrow is held or is_ranked):
            return found
        query = " ".join(wish.words)
        everywhere = named(wish, await search(self.tx, query, limit=_CANDIDATES))
        if exact := (await catalogue.find(self.tx, self.now.spellings_of(wish))).values():
            return Named(list(exact), (), True)
        is_open = len(everywhere.items) > 1 or not everywhere.is_by_name
        fits_as_well = found.items and len(found.unknown) <= len(everywhere.unknown)
        return found if is_open and fits_as_well else everywhere

    def _meant_by_it(self, wish: Wish, shown: list[str]) -> list[str]:
        if wish.kind == "find":
            return shown if len(shown) == 1 and said.PRONOUN.search(wish.clause) else []
        if wish.kind not in ("set", "remove"):
            return shown or list(self.now.cart)
        if wish.kind == "set" and len(shown) == 1:
            return shown
        return [sku for sku in shown if self.now.held(sku)] or list(self.now.cart)

    async def _named_among(self, wish: Wish, skus: Sequence[str]) -> Named:
        if set(wish.words) <= set(said.RANKS):
            return Named(await self._items(_by_rank(wish, skus)), (), True)
        return named(wish, await self._items(skus))

    async def _items(self, skus: Sequence[str]) -> list[Item]:
        """With the withdrawn ones that the cart holds, so that those can be taken out."""
        found = await catalogue.find(self.tx, skus)
        gone = await catalogue.withdrawn(self.tx, filter(self.now.held, skus))
        found = {key: Item(key, name, 0) for key, name in gone.items()} | found
        return [found[sku_key(sku)] for sku in skus if sku_key(sku) in found]

    def _change(self, wish: Wish, found: Named) -> None:
        is_declined = wish.doubtful and said.NEGATION.search(wish.clause)
        if is_declined or not found.items:
            self.is_unsure = True
            if is_declined:
                self.say("as_you_wish")
            elif wish.words and wish.kind != "remove":
                self.call("search_products", query=self.now.as_typed(wish.words))
            else:
                self.say("which_product")
            return
        if len(found.items) > 1:
            items = found.items[:_CHOICES]
            among = [item.sku for item in found.items]
            self.plan.choice = {"kind": wish.kind, "quantity": wish.quantity, "among": among}
            names = "".join(f"\n- {item.name}" for item in items)
            self.say("which_one", names=names + "\n- …" * (len(found.items) > _CHOICES))
            return
        (item,) = found.items
        call, is_clear = self._call_for(wish, item)
        if is_clear and found.is_by_name and not (wish.doubtful or found.unknown):
            self.plan.calls.append(call)
            return
        self.is_unsure |= bool(found.unknown) and not wish.doubtful
        quantity = call[1].get("quantity", self.now.held(item.sku))
        self.offer([call], f"shall_{call[0]}", name=item.name, quantity=quantity)

    def _call_for(self, wish: Wish, item: Item) -> tuple[Call, bool]:
        """The call, and whether the wish can mean no other."""
        held, quantity = self.now.held(item.sku), wish.quantity
        if wish.kind == "remove" or (quantity == 0 and wish.kind != "add"):
            some = {"quantity": quantity} if quantity else {}
            return ("remove_from_cart", {"sku": item.sku, **some}), True
        args = {"sku": item.sku, "quantity": 1 if quantity is None else quantity}
        if held and (wish.kind == "set" or (wish.kind == "want" and is_counted(wish))):
            return ("set_quantity", args), True
        is_wanted = wish.kind == "want" or bool(wish.words and said.WANT.search(wish.clause))
        return ("add_to_cart", args), wish.kind == "add" or (is_wanted and not held)

    async def _find(self, wish: Wish) -> None:
        found = await self.items_of(wish)
        is_free_question = wish.is_question and not said.FIND.search(wish.clause)
        if not found.is_by_name and is_free_question and (found.unknown or not found.items):
            self.is_unsure = True
            return await self._ask(wish)
        if found.items and not wish.words:
            query = found.items[0].sku
        else:
            known = [word for word in wish.words if not _is_among(word, found.unknown)]
            query = self.now.as_typed(known if is_free_question else wish.words)
        self.is_unsure |= bool(wish.words) and not found.items
        self.call("search_products", query=query)
        self.plan.wants_comment = is_free_question and bool(found.items)
        if is_free_question and found.unknown:
            call: Call = ("escalate_to_human", {"reason": self.now.message})
            self.offer([call], "pages_say_no_more")
        if len(found.items) == 1 and found.items[0].stock != 0 and not wish.is_question:
            (item,) = found.items
            call = ("add_to_cart", {"sku": item.sku, "quantity": 1})
            if not self.now.held(item.sku):
                self.offer([call], "shall_add_to_cart", name=item.name, quantity=1)

    async def _remark(self, wish: Wish) -> None:
        found = await self.items_of(wish) if wish.words else Named()
        self.is_unsure |= bool(found.unknown) or not found.items or wish.doubtful
        if found.items and not wish.doubtful and (found.is_by_name or not found.unknown):
            await self._find(wish)

    async def _ask(self, wish: Wish) -> None:
        self.call("shop_information", question=self.now.message)

    async def _cart(self, wish: Wish) -> None:
        self.call("view_cart")

    async def _follow(self, wish: Wish) -> None:
        self.call("delivery_status", order_id=wish.text)

    async def _person(self, wish: Wish) -> None:
        if not wish.doubtful:
            self.call("escalate_to_human", reason=self.now.message)
        elif not said.NEGATION.search(wish.clause):
            self.offer([("escalate_to_human", {"reason": self.now.message})], "shall_escalate")

    async def _empty(self, wish: Wish) -> None:
        calls: list[Call] = [("remove_from_cart", {"sku": sku}) for sku in self.now.cart]
        if wish.words:  # "everything except"
            kept = (await self._named_among(wish, list(self.now.cart))).items
            for item in await self._items(list(self.now.cart)):
                if item not in kept:
                    self._change(Wish("remove", doubtful=True), Named([item]))
        elif calls and wish.doubtful:
            self.offer(calls, "shall_empty")
        else:
            self.plan.calls += calls or [("view_cart", {})]

    async def _order(self, wish: Wish) -> None:
        latest = await orders.latest(self.tx, self.now.customer, 1)
        address = wish.text or self.now.address or (latest[0].summary.address if latest else "")
        calls: list[Call] = [("prepare_order", {"address": address}), ("confirm_order", {})]
        shown = memory.last_products(self.now.earlier)
        is_of_shown = "products" in memory.last_result(self.now.earlier)[1] and len(shown) == 1
        is_bare = not (self.now.cart or self.plan.calls or self.plan.words)
        if is_bare and is_of_shown and re.search(_ORDERS_IT, plain(self.now.message)):
            self._change(replace(wish, kind="add"), Named(await self._items(shown), (), True))
        is_filled = any(tool == "add_to_cart" for tool, _ in self.plan.calls) or self.now.cart
        if self.plan.offer or self.plan.choice:
            self.plan.offer += calls * bool(self.plan.offer and address)
        elif not is_filled:
            self.say("empty_cart")
            if latest and wish.text:  # they may mean an order that is already placed
                await self._person(replace(wish, doubtful=True))
        elif wish.doubtful and said.NEGATION.search(wish.clause):
            self.say("as_you_wish")
        elif not address:
            self.plan.awaits_address = True
            self.say("where_to")
        elif wish.doubtful:
            self.offer(calls, "shall_order", address=address)
        else:
            self.plan.calls += calls

    async def _cancel(self, wish: Wish) -> None:
        if said.NEGATION.search(wish.clause):
            return self.say("as_you_wish")
        live = await orders.latest(self.tx, self.now.customer, _ORDERS)
        live = [order for order in live if order.status != "cancelled"]
        meant, is_sure = self._orders_meant(wish, live)
        pending = [order for order in meant if order.status == "pending"]
        if wish.text and not wish.doubtful:
            self.call("cancel_order", order_id=wish.text)
        elif not meant and wish.is_question:
            await self._ask(wish)
        elif not meant:
            self.say("nothing_to_cancel")
        elif not pending:
            self.call("cancel_order", order_id=meant[0].id)  # whose refusal says why
        elif len(pending) > 1:
            among = [order.id for order in pending[:_CHOICES]][::-1]
            self.plan.choice = {"kind": "cancel", "quantity": None, "among": among}
            listed = "".join(f"\n- {_in_short(order)}" for order in pending[:_CHOICES][::-1])
            self.say("which_order", orders=listed)
        elif is_sure and not wish.doubtful and pending[0] is meant[0]:
            self.call("cancel_order", order_id=pending[0].id)
        else:
            call = ("cancel_order", {"order_id": pending[0].id})
            self.offer([call], "shall_cancel", order=_in_short(pending[0]))

    def _orders_meant(self, wish: Wish, live: list[Order]) -> tuple[list[Order], bool]:
        """Latest first, and whether the words can mean nothing else, such as a summary."""
        if wish.text:
            return [order for order in live if order_key(order.id) == order_key(wish.text)], True
        _, result = memory.last_result(self.now.earlier)
        shown = {each.get("order_id") for each in result.get("orders", [result])}
        names_order = bool(said.AN_ORDER.search(wish.clause))
        is_sure = not self.now.is_prepared and (names_order or shown != {None})
        words = tuple(w for w in wish.words if not (said.LATEST.match(w) or said.AN_ORDER.match(w)))
        if words:
            items = [Item(o.id, line.name, 0) for o in live for line in o.summary.lines]
            found = named(replace(wish, words=words, clause=""), items)
            ids = {item.sku for item in found.items}
            # "Cancel the mouse from my order" does not ask to cancel the rest.
            is_sure &= not found.unknown and all(
                len(o.summary.lines) == 1 for o in live if o.id in ids
            )
            live = [order for order in live if order.id in ids] or live
        if said.LATEST.search(wish.clause):
            return live[:1], is_sure
        return ([o for o in live if o.id in shown] if len(shown) == 1 else []) or live, is_sure


def _by_rank(wish: Wish, among: Sequence[str]) -> list[str]:
    ranks = [said.RANKS[word] for word in wish.words if word in said.RANKS]
    return [among[rank] for rank in ranks[:1] if among and rank < len(among)]


def _is_among(word: str, terms: Sequence[str]) -> bool:
    return word in terms or word[:-1] in terms


def _in_short(order: Order) -> str:
    lines = ", ".join(f"{line.quantity} × {line.name}" for line in order.summary.lines)
    return f"{order.id} ({lines})"
