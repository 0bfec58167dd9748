"""Titles for an application's conversations, where the first message would not tell them apart."""

from itertools import count

from google.adk.agents.readonly_context import ReadonlyContext

from filrouge.state.run import store_of
from filrouge.store import Address, find_conversations, rename_conversation

_COMPARED = 1_000


async def give_title(context: ReadonlyContext, name: str, earlier: str = "") -> str | None:
    """Title the conversation with `name` and a number that the user's others lack.

    This replaces the start of a message, or the `earlier` title. Otherwise it returns None: the
    user chose the title, or there is no message and the page makes one up.
    """
    session = context.session
    said = [
        " ".join("".join(part.text or "" for part in event.content.parts or ()).split())
        for event in session.events
        if event.author == "user" and event.content
    ]
    if not earlier and not any(said):
        return None
    store = store_of(context)
    found = await find_conversations(store, session.app_name, session.user_id, None, _COMPARED)
    titles = {each.session_id: each.title for each in found}
    now, taken = titles.pop(session.id, None), set(titles.values())
    if not now or (now != earlier and not any(text.startswith(now) for text in said)):
        return None
    title = next(each for each in (f"{name} {n}" for n in count(1)) if each not in taken)
    await rename_conversation(store, Address(session.app_name, session.user_id, session.id), title)
    return title
