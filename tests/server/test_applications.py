"""Each bundled application's main path over HTTP, with no model."""

from pathlib import Path

from filrouge.apps.tutor import saving
from filrouge.apps.tutor.questions import Answer, Question
from tests.server.serving import refusal

SALES = b"region,amount\nnorth,10\nsouth,32\nnorth,5\n"


async def test_me_says_what_each_application_allows(serve):
    alice = await (await serve()).client("alice")
    me = (await alice.get("/me")).json()
    apps = {app["name"]: app for app in me["apps"]}
    assert (me["user"], me["admin"]) == ("alice", False)
    assert list(apps) == (await alice.get("/list-apps")).json()
    assert list(apps) == ["data", "diligence", "shop", "tutor"]
    assert [name for name, app in apps.items() if app["takesMessages"]] == ["diligence", "shop"]
    assert not any(app["hasModel"] for app in apps.values())
    assert "answer_question" in apps["tutor"]["clientTools"]


async def test_with_no_model_a_message_is_refused_and_not_stored(serve):
    alice = await (await serve()).client("alice")
    for app in ("tutor", "data"):
        talk = await alice.start(app)
        for route in ("/run", "/run_sse"):
            assert refusal(await talk.send("Hello", route=route)) == (503, "no_model")
        assert (await talk.get()).json()["events"] == []


async def test_a_learner_answers_but_cannot_grade_themselves(serve):
    talk = await (await (await serve()).client("alice")).start("tutor", {"lang": "fr"})
    await talk.call("next_question", theme="python")
    graded = await talk.post("/tools/record_answer", {"correct": True})
    assert refusal(graded) == (403, "forbidden")
    assert (await talk.call("answer_question", answer="A"))["correct"] in (True, False)
    assert "python" in (await talk.state())["user:progress"]
    writes = (await talk.get("/key-history", key="user:progress")).json()
    assert (writes[-1]["tool"], writes[-1]["sessionId"]) == ("answer_question", talk.id)


async def test_no_route_shows_an_answer_before_it_is_given(serve):
    site = await serve(only=("tutor",))
    answers = (Answer(text="SECRET", feedback="SECRET"),)
    question = Question(
        kind="short", prompt="Guess.", answers=answers, explanation="SECRET", notion="SECRET"
    )
    await saving.add_file(site.store, Path("riddles.gift"), [question])
    talk = await (await site.client("alice")).start("tutor")
    asked = await talk.post("/tools/next_question", {"theme": "riddles"})
    assert "Guess." in asked.text
    seen = [asked]
    for tool, args in [
        ("next_question", {}),
        ("next_question", {"theme": "riddle"}),
        ("show_progress", {}),
        ("list_themes", {}),
        ("answer_question", {}),
        ("answer_question", {"answer": "x", "ticket": "another"}),
        ("answer_question", {"answer": "x" * 3000}),
        ("set_level", {"theme": "riddles", "level": 5}),
    ]:
        seen.append(await talk.post(f"/tools/{tool}", args))
    for route in ("", "/state", "/events", "/approvals", "/artifacts", "/uploads"):
        seen.append(await talk.get(route))
    for route in ("sessions", "conversations"):
        seen.append(await talk.client.get(f"/apps/tutor/users/alice/{route}"))
    seen += [await talk.get("/key-history", key=key) for key in await talk.state()]
    assert [str(r.url) for r in seen if r.status_code != 200 or "secret" in r.text.lower()] == []

    graded = await talk.post("/tools/answer_question", {"answer": "x"})
    assert graded.json()["toolCalls"][0]["result"]["expected"] == "SECRET"
    back = await talk.post("/rewind", {"rewindBeforeInvocationId": graded.json()["id"]})
    assert back.json()["state"]["question"]
    assert "error" in await talk.call("answer_question", answer="SECRET")


async def test_no_one_writes_a_bundled_applications_state(serve):
    site = await serve()
    for client in (await site.client("alice"), await site.client("root", admin=True)):
        for app, key in [
            ("tutor", "question"),
            ("tutor", "user:progress"),
            ("shop", "prepared_order"),
            ("data", "temp:opening"),
            ("diligence", "report"),
            ("diligence", "anything"),
        ]:
            talk, sessions = await client.start(app), f"/apps/{app}/users/{client.user}/sessions"
            for attempt in (
                await talk.patch({key: 1}),
                await talk.send("000000018", stateDelta={key: 1}),
                await client.post(sessions, json={"state": {key: 1}}),
                await client.post(f"{sessions}/chosen", json={key: 1}),
            ):
                assert refusal(attempt) == (403, "forbidden")
            assert await talk.state() == {}
    assert refusal(await talk.patch({"lang": "de"})) == (400, "invalid_input")
    assert refusal(await talk.patch({"demo": 1})) == (400, "invalid_input")
    assert (await talk.patch({"lang": "fr"})).json()["state"] == {"lang": "fr"}


async def test_an_order_is_approved_once(serve):
    talk = await (await (await serve()).client("alice")).start("shop")
    await talk.call("add_to_cart", sku="CASQ-01", quantity=2)
    await talk.call("prepare_order", address="1 rue des Lilas, 75020 Paris")
    asked = (await talk.post("/tools/confirm_order")).json()
    assert asked["status"] == "pending"
    assert (await talk.get("/approvals")).json() == asked["pending"]
    assert (await talk.get("/state")).json()["pending"] == asked["pending"]

    answer = f"/approvals/{asked['pending'][0]['id']}"
    first = (await talk.post(f"{answer}/approve")).json()
    assert first["toolCalls"][0]["result"]["order_id"]
    assert (await talk.post(f"{answer}/approve")).json() == first
    assert (await talk.post(f"{answer}/reject")).json() == first
    assert (await talk.get("/state")).json()["pending"] == []
    assert (await talk.state())["cart"] == {}


async def test_a_dossier_streams_its_progress_and_ends_in_a_report(serve):
    alice = await (await serve()).client("alice")
    supplier = (await alice.get("/apps/diligence/demo-suppliers")).json()[1]
    talk = await alice.start("diligence", {"demo": True})
    assert refusal(await talk.get("/report")) == (404, "not_found")
    events = await talk.stream(supplier["siren"])
    steps = [step for e in events if (step := e.get("customMetadata", {}).get("diligence"))]
    assert len({step["step"] for step in steps}) > 3
    assert steps[-1] == {"step": "publish", "status": "done"}
    html, markdown = await talk.get("/report"), await talk.get("/report", format="md")
    assert html.headers["content-type"].startswith("text/html")
    assert html.headers["content-security-policy"].startswith("sandbox;")
    assert supplier["name"] in html.text and supplier["name"] in markdown.text


async def test_documents_add_up_in_a_dossier(serve, tmp_path):
    talk = await (await (await serve()).client("alice")).start("diligence", {"demo": True})
    sdn = b'1,"ATELIERS BRUMAVAL",-0- ,"SDGT",-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,-0- \r\n'
    for name, kind, content in [
        ("call.txt", "notes", b"Deliveries were late twice."),
        ("clauses.md", "checklist", b"- [x] GDPR\n- [ ] URSSAF\n"),
        ("visit.txt", "notes", b"A tidy workshop."),
        ("call.txt", "notes", b"Deliveries were late three times."),
        ("sdn.csv", "sanctions", sdn),
        ("other.csv", "sanctions", sdn.replace(b"1,", b"2,").replace(b"BRUMAVAL", b"ZED")),
    ]:
        sent = await talk.upload(name, content, kind=kind)
        assert sent.status_code == 200, sent.text
    unreadable = await talk.upload("sheet.csv", b"a,b\n1,2\n", kind="balance_sheet")
    assert refusal(unreadable) == (400, "invalid_input")
    assert "filrouge-" not in unreadable.text
    assert refusal(await talk.upload("x.txt", b"x")) == (400, "invalid_input")

    state = await talk.state()
    assert [notes["name"] for notes in state["documents"]["notes"]] == ["visit.txt", "call.txt"]
    assert state["documents"]["checklist"]["name"] == "clauses.md"
    assert state["sanctions"]["files"] == ["sdn.csv", "other.csv"]
    assert len((await talk.get("/uploads")).json()) == 5
    await talk.send("000000018")
    assert "sdn.csv" in (await talk.get("/report", format="md")).text


async def test_a_dataset_is_profiled_queried_and_plotted(serve):
    site = await serve()
    alice, bob = await site.client("alice"), await site.client("bob")
    talk = await alice.start("data")
    sent = (await talk.upload("Ventes été.csv", SALES)).json()
    assert (sent["size"], sent["profile"]["rows"]) == (len(SALES), 3)
    assert (await talk.upload("Ventes été.csv", SALES)).json()["version"] == 0
    assert (await talk.call("query", sql="SELECT sum(amount) FROM ventes_ete"))["rows"] == [[47]]

    plot_id = (await talk.call("plot", kind="bar", x="region"))["plot_id"]
    image = await alice.get(f"/apps/data/users/alice/plots/{plot_id}")
    assert image.content.startswith(b"\x89PNG")
    assert (await bob.get(f"/apps/data/users/alice/plots/{plot_id}")).status_code == 403
    assert (await bob.get(f"/apps/data/users/bob/plots/{plot_id}")).status_code == 404
    await alice.delete(talk.path)
    assert (await alice.get(f"/apps/data/users/alice/plots/{plot_id}")).status_code == 404


async def test_an_unreadable_dataset_is_refused_and_not_kept(serve, tmp_path):
    talk = await (await (await serve()).client("alice")).start("data")
    for name, content in [("empty.csv", b""), ("broken.xlsx", b"PK\x03\x04junk")]:
        sent = await talk.upload(name, content)
        assert refusal(sent) == (400, "invalid_input")
        assert name in sent.text and str(tmp_path) not in sent.text
    for name in ("../sales.csv", "/sales.csv", "a\\b.csv", "..", "a\0.csv", "é" * 150):
        assert refusal(await talk.upload(name, SALES)) == (400, "invalid_input")
    assert (await talk.get("/uploads")).json() == []
    assert not list(tmp_path.glob("cache/**/data.*"))
