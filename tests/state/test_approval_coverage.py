"""Guarantee W5: an approval is void when, and only when, a key that matters has changed."""

import itertools

import pytest
from google.adk.agents import Context
from google.adk.tools import FunctionTool, ToolContext
from google.adk.workflow import FunctionNode, Workflow

from filrouge import Key, Store, atomic
from filrouge.events import outline
from filrouge.store import ConversationLog, address_of
from filrouge.testing import call
from tests.support.agents import IDS, agent, event, results, talk

CART = Key("cart", list[str], default=[])


def put(key: str, tool_context: ToolContext):
    tool_context.state[key] = ["changed"]


def ticking():
    """Callbacks that write at every turn and at every call."""
    clock = itertools.count()

    def tick(callback_context):
        callback_context.state["now"] = callback_context.state["user:seen"] = next(clock)

    def audit(tool, args, tool_context):
        tool_context.state.setdefault("audit", []).append(tool_context.state.get("now"))

    return {"before_agent_callback": tick, "before_tool_callback": audit}


def cart_of(state):
    return state.get("cart")


def by_name(name: str, tool_context: ToolContext):
    return {"ordered": tool_context.state.get("cart")}


def by_key(name: str, tool_context: ToolContext):
    return {"ordered": CART.get(tool_context)}


def by_helper(name: str, tool_context: ToolContext):
    return {"ordered": cart_of(tool_context.state)}


def by_argument(name: str, tool_context: ToolContext):
    return {"ordered": tool_context.state.get(f"{name}")}


typed_in = {"CART": CART, "__name__": "__main__"}
exec(
    "def no_source(name: str, tool_context):\n"
    "    tool_context.state['wishes'] = []\n"
    "    return {'ordered': CART.get(tool_context)}",
    typed_in,
)


def by_asking(name: str, tool_context: ToolContext):
    if not tool_context.tool_confirmation:
        tool_context.request_confirmation(hint=str(tool_context.state.get(name.lower())))
        tool_context.actions.skip_summarization = True
    return {"ordered": True}


async def asked(store, tool, **options):
    confirmed = FunctionTool(tool, require_confirmation=tool is not by_asking)
    root = agent(call(tool.__name__, name="cart"), tools=[confirmed, put], **options)
    conv = talk(root, store, session_id=tool.__name__, state={"cart": ["tea"]})
    await conv.turn("order")
    return conv


@pytest.mark.parametrize("changed", ["cart", "wishes"])
async def test_pending_says_what_approving_will_do(store, changed):
    for tool in by_name, by_key, by_helper, by_argument, by_asking, typed_in["no_source"]:
        conv = await asked(store, tool, **ticking())
        await conv.turn("one moment")
        await conv.call("put", {"key": changed})
        (request,) = await conv.pending()
        (result,) = results(await conv.approve(request.id))
        void = changed == "cart"
        assert (request.void, "ordered" in result, "ran" in result) == (void, not void, False), tool


@pytest.mark.parametrize("catches", [False, True])
async def test_a_computed_key_voids_it_at_the_first_read(store, catches):
    def order(name: str, tool_context: ToolContext):
        tool_context.state["ordered"] = True
        try:
            return {"ordered": tool_context.state[name.lower()]}
        except Exception:
            if not catches:
                raise

    conv = await asked(store, order, **ticking())
    await conv.call("put", {"key": "cart"})
    turn = await conv.approve((await conv.pending())[0].id)
    assert (results(turn)[0]["code"], results(turn)[0]["ran"]) == ("approval_void", True)
    assert [conflict.key for conflict in turn.conflicts] == ["cart"]
    assert "ordered" not in await conv.state()


async def test_a_tool_with_no_context_depends_on_its_arguments_only(filrouge_store):
    def refund(name: str):
        return {"refunded": name}

    def fill_in(tool, args, tool_context):
        if tool.name == "order":
            args["name"] = tool_context.state["cart"][0]

    def order(name: str):
        return {"ordered": name}

    for tool, void in (refund, False), (order, True):
        conv = await asked(filrouge_store, tool, before_tool_callback=fill_in)
        await conv.call("put", {"key": "cart"})
        (request,) = await conv.pending()
        assert request.void == void == ("code" in results(await conv.approve(request.id))[0])


@pytest.mark.parametrize("names", [("ann", "bob"), ("ann", "ann")])
async def test_a_sibling_voids_it_only_through_a_key_that_it_reads(store, names):
    def invite(name: str, tool_context: ToolContext):
        tool_context.state["last"] = name
        tool_context.state[f"invited_{name}"] = tool_context.state.get(f"invited_{name}", 0) + 1

    tools = [FunctionTool(invite, require_confirmation=True)]
    conv = talk(agent([call("invite", name=n) for n in names], tools=tools, **ticking()), store)
    first, second = (await conv.turn("invite")).pending
    await conv.approve(first.id)
    assert [request.void for request in await conv.pending()] == [names[0] == names[1]]
    await conv.approve(second.id)
    state = await conv.state()
    assert [state[f"invited_{name}"] for name in names] == [1, 1]


@pytest.mark.parametrize("changed", ["user:cart", "user:wishes", "total"])
async def test_a_function_node_covers_its_parameters_and_declared_keys(filrouge_store, changed):
    @atomic("user:cart")
    def order(ctx: Context, total: object):
        return "ordered"

    node = FunctionNode(func=order, require_confirmation=True, rerun_on_resume=True)
    conv = talk(Workflow(name="flow", edges=[("START", node)]), filrouge_store, state={"total": 3})
    await conv.turn("order")
    await filrouge_store.append_event(
        await filrouge_store.get_session(**IDS), event(delta={changed: 4})
    )
    (request,) = await conv.pending()
    assert request.void == (changed != "user:wishes")
    assert ((await conv.approve(request.id)).response_text != "ordered") == request.void


async def test_unanswered_requests_have_a_fixed_cost_and_can_all_be_answered(db_url, monkeypatch):
    monkeypatch.setattr(outline, "MAX_REQUESTS", 2)
    monkeypatch.setattr(outline, "MAX_ANSWERED", 2)

    def delete(number: int):
        return {"deleted": number}

    root, sizes = agent(tools=[FunctionTool(delete, require_confirmation=True)]), []
    async with Store(db_url) as store:
        conv, turns = talk(root, store, window_events=4), []
        for number in range(14):
            root.model.add(call("delete", number=number))
            turns.append(await conv.turn("delete"))
            log = await ConversationLog.open(store, address_of(*IDS.values()))
            sizes.append(len(log.outline.dump()))
        assert sizes[13] < 1.1 * sizes[5]

        requests = await conv.pending()
        assert requests == [turn.pending[0] for turn in turns]
        assert results(await conv.approve(requests[1].id)) == [{"deleted": 1}]
        await conv.reject(requests[0].id)
        assert await conv.pending() == requests[2:]

        fork = await conv.fork(turns[-1].id)
        await fork.rewind((await fork.turn("hello")).id)
        assert await fork.pending() == []
