"""What staff do with a ticket, from the page or the command."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.sessions.base_session_service import GetSessionConfig

from filrouge import HandOver, InvalidInput, Store
from filrouge.apps.shop import masking, tickets
from filrouge.apps.shop.rules import Refusal
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.texts import tell
from filrouge.apps.shop.tools.cart import look_up, priced_cart
from filrouge.apps.shop.tools.context import CART

MAX_REPLY = 4000
_EVENTS_SHOWN = 400

Ticket = dict[str, Any]


@contextmanager
def refusals_in(lang: str) -> Iterator[None]:
    """To staff, a rule's refusal is bad input."""
    try:
        yield
    except Refusal as refusal:
        raise InvalidInput(tell(lang, refusal.code, **refusal.facts)) from None
    except SessionNotFoundError:
        raise InvalidInput(tell(lang, "conversation_gone")) from None


async def ticket_now(store: Store, ticket_id: str, lang: str = "en") -> Ticket:
    """The ticket with its conversation as it is now; or as it was kept, if closed or deleted."""
    ticket = await _stored(store, ticket_id)
    config = GetSessionConfig(num_recent_events=_EVENTS_SHOWN)
    session = await store.get_session(**_owner(ticket), config=config)
    ticket |= {"handed_to": None, "has_conversation": session is not None}
    if session and ticket["status"] == "open":
        is_whole = tickets.is_named_in(session.events, ticket["ticket_id"])
        is_whole |= len(session.events) >= _EVENTS_SHOWN
        before = [] if is_whole else ticket["transcript"]  # the customer has started afresh
        ticket["transcript"] = before + tickets.transcript(session.events)
        ticket["cart"] = session.state.get(CART.name) or {}
        ticket["handed_to"] = session.state.get(HandOver.KEY)
    prices = await look_up(store, list(ticket["cart"]))
    return ticket | {"priced_cart": priced_cart(ticket["cart"], prices, lang)}


async def take(store: Store, ticket_id: str, name: str) -> None:
    await (await _hand_over(store, ticket_id)).take(name)
    await _give_back_if_closed(store, ticket_id)


async def reply(
    store: Store, ticket_id: str, name: str, text: str, message_id: str | None = None
) -> None:
    if len(text) > MAX_REPLY:
        raise Refusal("bad_text", name="text", most=MAX_REPLY)
    hand_over = await _hand_over(store, ticket_id)
    await hand_over.say(name, masking.clean(text, MAX_REPLY), message_id=message_id)
    await _give_back_if_closed(store, ticket_id)


async def hand_back(store: Store, ticket_id: str) -> None:
    await (await _hand_over(store, ticket_id)).hand_back()


async def close(store: Store, ticket_id: str) -> Ticket:
    """Keep the transcript, and give the conversation back: nobody would answer it otherwise."""
    ticket = await ticket_now(store, ticket_id)
    if ticket["status"] != "open":
        return await _stored(store, ticket_id)
    await _give_back(store, ticket)  # first too, in case this process dies
    async with SHOP.transaction(store) as tx:
        closed = await tickets.close(tx, ticket_id, ticket["transcript"])
    await _give_back(store, ticket)
    return closed


async def _give_back_if_closed(store: Store, ticket_id: str) -> None:
    """A colleague may have closed it meanwhile."""
    if (ticket := await _stored(store, ticket_id))["status"] != "open":
        await _give_back(store, ticket)


async def _give_back(store: Store, ticket: Ticket) -> None:
    with suppress(SessionNotFoundError):
        await HandOver(store, **_owner(ticket)).hand_back()


async def _hand_over(store: Store, ticket_id: str) -> HandOver:
    ticket = await _stored(store, ticket_id)
    if ticket["status"] != "open":
        raise Refusal("ticket_closed", ticket_id=ticket["ticket_id"])
    return HandOver(store, **_owner(ticket))


async def _stored(store: Store, ticket_id: str) -> Ticket:
    async with SHOP.transaction(store, read_only=True) as tx:
        return await tickets.get(tx, ticket_id)


def _owner(ticket: Ticket) -> dict[str, Any]:
    return {name: ticket[name] for name in ("app_name", "user_id", "session_id")}
