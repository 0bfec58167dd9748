"""A preview reads a file as an upload would, and stores nothing."""

from tests.server.serving import installed_app


async def test_a_preview_stores_nothing_and_its_options_upload(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("FILROUGE_CACHE", str(tmp_path / "cache"))
    talk = await (await (await serve(installed_app("data"))).client("alice")).start("data")

    async def send(route, **query):
        content = b"height;weight\nA;170;65\nB;182;80\nC;1;1\n"
        return await talk.post(route, params={"name": "a.csv", **query}, content=content)

    refused = (await send("/uploads/preview", lang="fr")).json()
    assert refused["refusal"]["options"][0] == "row_names"
    assert refused["refusal"]["cause"].endswith("Ses en-têtes : 'height', 'weight'.")
    assert (await send("/uploads", lang="fr")).json()["detail"] == refused["refusal"]["text"]
    assert (await send("/uploads/preview", choices="[1]")).status_code == 400

    options = {"choices": '{"row_names": "yes", "type:weight": "text"}', "skipRows": "4"}
    shown = (await send("/uploads/preview", **options)).json()
    assert (shown["refusal"], shown["account"]["rows"]) == (None, 2)
    assert (await talk.get("/uploads")).json() == []
    assert list(tmp_path.glob("cache/**/*.*")) == []
    columns = (await send("/uploads", **options)).json()["profile"]["columns"]
    assert [column["sum"] for column in columns] == [None, 352, None]
