"""A small agent with tables of its own, and a store that it has filled."""

from google.adk.agents import LlmAgent
from google.adk.tools import FunctionTool, ToolContext

from filrouge import ConversationRunner, Key, Store, atomic
from filrouge.sql import Schema, UserRows
from filrouge.store.service import engine_of
from filrouge.testing import ScriptedModel, call

_OWNED = "app_name TEXT NOT NULL, user_id TEXT NOT NULL"
PANTRY = Schema(
    "pantry",
    migrations=[
        [
            "CREATE TABLE pantry_prices (item TEXT PRIMARY KEY, euros DOUBLE PRECISION NOT NULL)",
            f"CREATE TABLE pantry_orders ({_OWNED}, cents BIGINT NOT NULL, address TEXT)",
            f"CREATE TABLE pantry_notes ({_OWNED}, note TEXT NOT NULL)",
        ]
    ],
    tables=["pantry_prices", "pantry_orders", "pantry_notes"],
    user_rows=[UserRows("pantry_orders", anonymise=["address"]), UserRows("pantry_notes")],
)
CART = Key("cart", list[str], default=[])
COUPON = Key("coupon", str, default="")


@atomic(CART, "user:last", "app:last")
def add(item: str, tool_context: ToolContext) -> dict:
    """Add an item to the cart."""
    CART.set(tool_context, [*CART.get(tool_context), item])
    tool_context.state["user:last"] = tool_context.state["app:last"] = item
    return {"added": item}


def drop_coupon(tool_context: ToolContext) -> dict:
    """Forget the coupon."""
    COUPON.delete(tool_context)
    return {}


@atomic(CART)
def pay(tool_context: ToolContext) -> dict:
    """Pay for the cart."""
    paid = CART.get(tool_context)
    CART.set(tool_context, [])
    return {"paid": paid}


def agent(*replies):
    model = ScriptedModel(*replies, respond="Noted.", usage=(10, 2))
    tools = [add, drop_coupon, FunctionTool(pay, require_confirmation=True)]
    return LlmAgent(name="grocer", model=model, tools=tools)


def talk(store, user, session, *replies, app="pantry", root=None, **options):
    root = root or agent(*replies)
    return ConversationRunner(
        root, store=store, app_name=app, user_id=user, session_id=session, **options
    )


async def fill(url):
    """Alice's `a1` has a deletion, a rewind and a pending approval. Bob wrote `app:last` last."""
    async with Store(url) as store:
        script = [call("add", item="quince"), "Added.", call("drop_coupon"), "Dropped."]
        script += [call("add", item="durian"), "Added.", call("pay")]
        async with talk(store, "alice", "a1", *script, state={"coupon": "SPRING"}) as conv:
            await conv.turn("A quince for the crème brûlée")
            await conv.turn("No coupon")
            await conv.rewind((await conv.turn("And a durian")).id)
            await conv.turn("Pay")
        odd = {"odd": ["\0", 2**70, 0.1 + 0.2, None, "é日本"]}
        async with talk(store, "alice", "a2", state=odd) as conv:
            await conv.turn("I live in Zanzibar")
        async with talk(store, "bob", "b1", call("add", item="leek")) as conv:
            await conv.turn("A leek for the crème")
        async with PANTRY.transaction(store) as tx:
            await tx.execute("INSERT INTO pantry_prices VALUES ('leek', 0.1)")
            for user, address in (("alice", "9 Xylophone Street"), ("bob", "1 Main Street")):
                await tx.execute(
                    "INSERT INTO pantry_orders VALUES ('pantry', ?, 450, ?)", user, address
                )
                await tx.execute("INSERT INTO pantry_notes VALUES ('pantry', ?, ?)", user, address)


async def rows(url, sql, *args):
    async with Store(url) as store:
        return await engine_of(store).db.fetch(sql, *args)


async def dump(url):
    """Every row of the store's own tables and of the pantry's."""
    async with Store(url) as store, PANTRY.transaction(store, read_only=True) as tx:
        ours = ["sessions", "events", "keys", "key_log", "receipts", "turns", "usage", "leases"]
        tables = [f"filrouge_{name}" for name in (*ours, "values")] + list(PANTRY.tables)
        return {
            table: sorted(await tx.fetch(f"SELECT * FROM {table}"), key=repr) for table in tables
        }
