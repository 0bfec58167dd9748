"""One user's visit to the four applications, which leaves rows in their tables."""

from filrouge.apps.diligence.archive import Archive

# What the user types or sends. None is in the applications' own texts.
WORDS = [
    "axolotl",
    "pangolin",
    "xylophone",
    "okapi",
    "quokka",
    "wombat",
    "narwhal",
    "numbat",
    "echidna",
]
SUPPLIER = "000000018"


async def visit(site, user):
    """Return the user's client. A question and a second order are left waiting."""
    client = await site.client(user)

    tutor = await client.start("tutor", session_id="lesson")
    await tutor.call("next_question", theme="python")
    await tutor.call("answer_question", answer="axolotl")
    await tutor.call("next_question", theme="python")

    shop = await client.start("shop", session_id="visit")
    await shop.call("search_products", query="pangolin")
    await shop.call("escalate_to_human", reason="My okapi is ill")
    for approved in (True, False):
        await shop.call("add_to_cart", sku="CASQ-01")
        await shop.call("prepare_order", address="12 rue Xylophone, Lyon")
        (request,) = (await shop.post("/tools/confirm_order")).json()["pending"]
        if approved:
            (await shop.post(f"/approvals/{request['id']}/approve")).raise_for_status()

    data = await client.start("data", session_id="sales")
    (await data.upload("wombat.csv", b"region,amount\nquokka,10\nsouth,32\n")).raise_for_status()
    await data.call("query", sql="SELECT 'narwhal', * FROM wombat")
    await data.call("plot", kind="bar", x="region")

    dossier = await client.start("diligence", {"demo": True}, session_id="dossier")
    (await dossier.upload("call.txt", b"A numbat was late.", kind="notes")).raise_for_status()
    (await dossier.upload("list.csv", b"name\nEchidna\n", kind="sanctions")).raise_for_status()
    (await dossier.upload("mine.csv", b"name\nBilby\n", kind="suppliers")).raise_for_status()
    (await dossier.send(SUPPLIER)).raise_for_status()
    # As an interrupted `filrouge diligence batch` leaves it.
    await Archive(site.store, "diligence", user).start_batch("0" * 64)
    return client
