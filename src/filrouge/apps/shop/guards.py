"""Guards on what comes in: the customer's message, and the arguments of each tool call.

The rules that depend on the shop's data (stock, ceiling, whose order it is) are checked where the
data is, inside the transaction that acts on them, so that no race gets between check and act.
"""

import re
from collections.abc import Collection
from itertools import islice
from typing import Any

from google.adk.agents.callback_context import CallbackContext
from google.adk.agents.invocation_context import InvocationContext
from google.adk.agents.readonly_context import ReadonlyContext
from google.adk.models.llm_request import LlmRequest
from google.adk.plugins import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from filrouge.apps.shop import catalogue, masking
from filrouge.apps.shop.rules import Refusal, sku_key, whole_quantity
from filrouge.apps.shop.schema import SHOP
from filrouge.apps.shop.tools.context import Result, refused

_LONGEST = {"sku": 100, "order_id": 100, "address": 500, "query": 2100, "reason": 2100}
_LONGEST["question"] = _LONGEST["query"]
_OPTIONAL = {"prepare_order": "address", "delivery_status": "order_id"}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PLUGIN_NAME = "shop_input_guard"
_MOST_ARGUMENTS = 8
_NO_ATTACHMENTS = "[attachment removed]"


class InputGuard(BasePlugin):
    """The plugin that masks and bounds a message. Nothing else sees it before it is stored."""

    def __init__(self) -> None:
        super().__init__(name=_PLUGIN_NAME)

    async def on_user_message_callback(
        self, *, invocation_context: InvocationContext, user_message: types.Content
    ) -> types.Content | None:
        return _cleaned(user_message, await _real_skus(invocation_context, user_message))


def guard_request(callback_context: CallbackContext, llm_request: LlmRequest) -> None:
    """Keep payment details from the model under a runner that has no `InputGuard`."""
    if callback_context.get_invocation_context().plugin_manager.get_plugin(_PLUGIN_NAME):
        return
    typed = {
        part.text
        for event in callback_context.session.events
        if event.author == "user" and event.content
        for part in event.content.parts or ()
        if part.text
    }
    # ADK also puts its own texts, such as summaries, in the user's role: those are not cut.
    for index, content in enumerate(llm_request.contents):
        if content.role == "user" and any(part.text in typed for part in content.parts or ()):
            llm_request.contents[index] = _cleaned(content)


def guard_tool(tool: BaseTool, args: dict[str, Any], tool_context: ToolContext) -> Result | None:
    """Refuse arguments of the wrong kind, and mask the rest before they reach a table."""
    try:
        for name, value in list(args.items()):
            if value is None and name in ("quantity", "offset", _OPTIONAL.get(tool.name)):
                del args[name]  # models send null for what they leave out
            elif name in ("quantity", "offset"):
                args[name] = whole_quantity(value, least=int(name == "quantity"))
            elif name in _LONGEST:
                args[name] = _text(name, value)
    except Refusal as refusal:
        return refused(tool_context, refusal)
    return None


def _text(name: str, value: object) -> str:
    if type(value) is int and 0 <= value < 10**40:
        value = str(value)  # an all-digit SKU
    if not isinstance(value, str) or len(value) > _LONGEST[name]:
        raise Refusal("bad_text", name=name, most=_LONGEST[name])
    text = _UNSTORABLE.sub("\ufffd", value)
    # A SKU reaches no table unless it is the catalogue's.
    return text if name == "sku" else masking.clean(text)


async def _real_skus(context: InvocationContext, message: types.Content) -> Collection[str]:
    """The keys of the message's SKUs that pass for payment details, but are the catalogue's."""
    calls = (part.function_call for part in message.parts or () if part.function_call)
    skus = (str((call.args or {}).get("sku", ""))[: _LONGEST["sku"]] for call in calls)
    doubtful = [_UNSTORABLE.sub("", sku) for sku in skus if masking.clean(sku) != sku]
    if not doubtful:
        return ()
    async with SHOP.transaction(ReadonlyContext(context), read_only=True) as tx:
        return (await catalogue.find(tx, doubtful)).keys()


def _argument(name: str, value: Any, real_skus: Collection[str]) -> Any:
    text = value if isinstance(value, str) else repr(value)
    cleaned = masking.clean(text)
    is_sku = name == "sku" and len(text) <= _LONGEST[name] and sku_key(text) in real_skus
    return value if is_sku or cleaned == text else cleaned


def _cleaned(message: types.Content, real_skus: Collection[str] = ()) -> types.Content:
    """One text part, so that neither the limit nor a number can be split between parts."""
    texts, kept = [], []
    for part in message.parts or ():
        if part.function_response:
            kept.append(part)
        elif call := part.function_call:
            given = islice((call.args or {}).items(), _MOST_ARGUMENTS)
            args = {name: _argument(name, value, real_skus) for name, value in given}
            kept.append(types.Part(function_call=call.model_copy(update={"args": args})))
        else:
            texts.append(_NO_ATTACHMENTS if part.text is None else part.text)
    if texts:
        kept.append(types.Part(text=masking.clean("\n".join(texts))))
    return types.Content(role=message.role, parts=kept)
