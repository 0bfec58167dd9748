"""The assistant in a terminal. Each slash command calls a tool, with or without a model."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from google.adk.events import Event

from filrouge import ConversationRunner, HandOver, Store, Turn
from filrouge.apps.shop.agent import build_app
from filrouge.apps.shop.assistant.memory import is_message, text_of
from filrouge.apps.shop.importing import browsing, is_demo
from filrouge.apps.shop.masking import clean
from filrouge.apps.shop.money import spoken
from filrouge.apps.shop.texts import describe, tell
from filrouge.errors import InvalidInput
from filrouge.kit.terminal import Terminal, complain, print_table, say
from filrouge.kit.texts import Language, Texts, choose_language
from filrouge.models import choose_model

Result = dict[str, Any]

_TEXTS = Texts(
    welcome=(
        "Welcome to the shop. /help lists the commands. No payment is taken here.",
        "Bienvenue à la boutique. /help liste les commandes. Aucun paiement n'est prélevé ici.",
    ),
    no_model=(
        "No model is configured: write plain requests, or use /search, /add, /cart and /order.",
        "Aucun modèle configuré : écrivez simplement, ou utilisez /search, /add, /cart et /order.",
    ),
    demo=(
        "This is the bundled catalogue (try /search headset). Yours: filrouge shop import FILE.",
        "Catalogue d'exemple (essayez /search casque). Le vôtre : filrouge shop import FICHIER.",
    ),
    headers=("SKU|Name|Price|Stock", "Référence|Nom|Prix|Stock"),
    nothing_found=("Nothing found.", "Aucun résultat."),
    with_person=(
        "{name} has this conversation. /replies shows their answers.",
        "{name} s'occupe de cette conversation. /replies affiche ses réponses.",
    ),
    no_replies=("Nobody has written since.", "Personne n'a écrit depuis."),
)
# Each is a method of `_ShopTerminal`, with "ARGUMENTS|summary" for /help.
_COMMANDS = Texts(
    search=("WORDS|Find products.", "MOTS|Chercher des produits."),
    stock=("SKU|Show a price and a stock.", "RÉF|Afficher un prix et un stock."),
    add=("SKU [QUANTITY]|Add to the cart.", "RÉF [QUANTITÉ]|Ajouter au panier."),
    remove=("SKU [QUANTITY]|Take out of the cart.", "RÉF [QUANTITÉ]|Retirer du panier."),
    cart=("|Show the cart.", "|Afficher le panier."),
    order=("[ADDRESS]|Review the order, then approve it.", "[ADRESSE]|Vérifier, puis commander."),
    status=("[ORDER]|Follow an order, or list yours.", "[COMMANDE]|Suivre vos commandes."),
    cancel=("ORDER|Cancel a pending order.", "COMMANDE|Annuler une commande en attente."),
    more=("|Show the next products or orders.", "|Afficher la suite des produits ou commandes."),
    ask=("QUESTION|Ask about delivery, returns…", "QUESTION|Livraison, retours, horaires…"),
    replies=("|Show what a person has written.", "|Afficher les réponses d'une personne."),
    human=("REASON|Ask for a person.", "MOTIF|Demander une personne."),
)
_ENDS_WITH_NUMBER = re.compile(r"(.*\S)\s[x×]?([-+]?\d[\d.,]*)")


async def converse(
    session: str,
    db: str,
    user: str,
    model: str | None,
    context_tokens: int | None,
    lang: str | None,
) -> None:
    llm = choose_model(model)
    async with Store(db) as store:
        app = build_app(llm)
        async with ConversationRunner(
            app, store=store, user_id=user, session_id=session, context_tokens=context_tokens
        ) as conv:
            language = choose_language(lang or (await conv.state()).get("lang"))
            shop = _ShopTerminal(conv, language)
            async with browsing(store) as tx:
                demo = await is_demo(tx)
            say(_TEXTS(language, "welcome"), "bold")
            for key, applies in (("no_model", llm is None), ("demo", demo)):
                if applies:
                    say(_TEXTS(language, key), "dim")
            await shop.terminal.run(shop.show_kept_cart)


class _ShopTerminal:
    """The customer's terminal, and its slash commands."""

    def __init__(self, conv: ConversationRunner, language: Language) -> None:
        self.language = language
        self.delta = {"lang": language}
        self.next_page: Callable[[], Awaitable[None]] | None = None
        self.seen: set[str] = set()
        self.terminal = Terminal(
            conv,
            lang=language,
            on_text=self.talk,
            on_turn=self.show_outcome,
            show_request=lambda request: say(request.hint, "yellow"),
            details=False,
        )
        for name in _COMMANDS.pairs:
            self.terminal.command(name, *_COMMANDS(language, name).split("|"))(getattr(self, name))

    async def talk(self, text: str) -> None:
        name = (await self.terminal.conv.state()).get(HandOver.KEY)
        await self._show_replies()
        await self.terminal.send(text, state_delta=self.delta)
        if name:
            say(_TEXTS(self.language, "with_person", name=name), "dim")

    async def search(self, words: str, offset: int = 0) -> None:
        result = await self._call("search_products", offset, query=self._needed("search", words))
        self._show_products(result["products"], result["currency"])
        self._offer_more(result, partial(self.search, words))

    async def more(self, _: str) -> None:
        if self.next_page:
            await self.next_page()
        else:
            say(_TEXTS(self.language, "nothing_found"))

    async def ask(self, question: str) -> None:
        say(
            (await self._call("shop_information", question=self._needed("ask", question)))[
                "message"
            ]
        )

    async def replies(self, _: str) -> None:
        if not await self._show_replies():
            say(_TEXTS(self.language, "no_replies"), "dim")

    async def stock(self, sku: str) -> None:
        result = await self._call("check_stock", sku=self._needed("stock", sku))
        self._show_products([result], result["currency"])

    async def add(self, argument: str) -> None:
        await self._change_cart("add_to_cart", self._needed("add", argument))

    async def remove(self, argument: str) -> None:
        await self._change_cart("remove_from_cart", self._needed("remove", argument))

    async def cart(self, _: str) -> None:
        self._show_cart(await self._call("view_cart"))

    async def order(self, address: str) -> None:
        result = await self._call("prepare_order", address=address)
        if "order_id" not in result:
            result = await self._call("confirm_order")
        if "order_id" in result:
            say(result["message"], "green")

    async def status(self, order_id: str, offset: int = 0) -> None:
        result = await self._call("delivery_status", offset, order_id=order_id)
        found = result.get("orders", [result])
        for order in found:
            say(f"{order['order_id']} · {tell(self.language, order['status'])}", "bold")
            say("\n".join(describe(self.language, order)))
            if order["tracking_number"]:
                say(tell(self.language, "tracking", number=order["tracking_number"]))
        if not found:
            say(tell(self.language, "no_orders"))
        self._offer_more(result, partial(self.status, ""))

    async def cancel(self, order_id: str) -> None:
        result = await self._call("cancel_order", order_id=self._needed("cancel", order_id))
        say(result["message"])

    async def human(self, reason: str) -> None:
        say((await self._call("escalate_to_human", reason=reason))["message"])

    async def show_kept_cart(self) -> None:
        conv = self.terminal.conv
        await self._show_replies()
        if (await conv.state()).get("cart") and all(r.void for r in await conv.pending()):
            await self.cart("")

    def show_outcome(self, turn: Turn) -> None:
        """What became of an order that a command asked for. The assistant tells of its own."""
        for call in turn.tool_calls if not turn.response_text else ():
            result = call.result or {}
            if call.name in ("confirm_order", "cancel_order") and "error" in result:
                complain(self._error_in(result))
            elif call.name in ("confirm_order", "cancel_order") and "order_id" in result:
                say(result["message"], "green")

    def _needed(self, command: str, argument: str) -> str:
        if not argument:
            raise InvalidInput(f"/{command} {_COMMANDS(self.language, command).split('|')[0]}")
        return argument

    async def _attempt(self, tool: str, **args: object) -> Result:
        turn = await self.terminal.call(tool, args, state_delta=self.delta)
        return turn.tool_calls[-1].result or {}

    async def _call(self, tool: str, offset: int = 0, **args: object) -> Result:
        paging = {"offset": offset} if offset else {}
        return self._accepted(await self._attempt(tool, **args, **paging))

    def _offer_more(self, result: Result, show: Callable[[int], Awaitable[None]]) -> None:
        self.next_page = partial(show, result["next_offset"]) if "next_offset" in result else None
        if self.next_page:
            say("… /more", "dim")

    async def _show_replies(self) -> bool:
        """What a person has written since the customer last did, once."""
        new: list[tuple[Event, str]] = []
        for event in await self.terminal.conv.history():
            if is_message(event):
                new = []
            elif (
                (name := HandOver.person_in(event)) and event.content and event.id not in self.seen
            ):
                new.append((event, name))
        for event, name in new:
            self.seen.add(event.id)
            say(tell(self.language, "staff_said", name=name, text=text_of(event)), "bold")
        return bool(new)

    async def _change_cart(self, tool: str, argument: str) -> None:
        result: Result = {"code": "unknown_product"}
        match = _ENDS_WITH_NUMBER.fullmatch(argument[:200])
        if match and len(match[1].split()) > 1 and clean(argument) != argument:
            match = None  # a card's number in two halves would get past the input guard
        if match:
            result = await self._attempt(tool, sku=match[1], quantity=match[2])
        if result.get("code") == "unknown_product":  # a SKU may itself end with a number
            whole = await self._attempt(tool, sku=argument)
            result = result if match and whole.get("code") == "unknown_product" else whole
        self._show_cart(self._accepted(result))

    def _show_cart(self, cart: Result) -> None:
        if cart["lines"]:
            say("\n".join(describe(self.language, cart)))
        elif not cart["notices"]:
            say(tell(self.language, "empty_cart"))
        for notice in cart["notices"]:
            say(notice, "yellow")

    def _show_products(self, products: list[Result], currency: str) -> None:
        available = tell(self.language, "available")
        rows = [
            (
                p["sku"],
                p["name"],
                spoken(p["price"], currency, self.language),
                available if p["stock"] is None else p["stock"],
            )
            for p in products
        ]
        if rows:
            print_table(_TEXTS(self.language, "headers").split("|"), rows)
        else:
            say(_TEXTS(self.language, "nothing_found"))

    def _accepted(self, result: Result) -> Result:
        if "error" in result:
            raise InvalidInput(self._error_in(result))
        return result

    def _error_in(self, result: Result) -> str:
        # The library words this one for a model, and in English.
        void = result.get("code") == "approval_void"
        return tell(self.language, "approval_void") if void else str(result["error"])
