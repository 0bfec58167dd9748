import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from filrouge import ConversationRunner, InvalidInput, Store
from filrouge.apps.data import close_files, copies, erase_files, load_plot, open_file
from filrouge.apps.data.agent import app, build_app
from filrouge.apps.data.figures import unsourced
from filrouge.cli import cli
from filrouge.testing import ScriptedModel, call

SALES = "shop,day,amount\nÉvry,2024-01-02,1234.50\nLyon,2024-01-31,0.10\nLyon,2024-02-01,0.20\n"


@pytest.fixture
def sales(tmp_path):
    path = tmp_path / "Ventes 2024.csv"
    path.write_text(SALES, encoding="utf-8")
    return path


@pytest.fixture
async def conv(sales):
    async with ConversationRunner(app, user_id="ann") as conv:
        await open_file(conv, sales)
        yield conv


async def result(conv, tool, **args):
    return (await conv.call(tool, args)).tool_calls[0].result


async def test_a_dataset_is_remembered_after_a_restart_by_its_conversation_alone(db_url, sales):
    def conversation(store, session, model=None):
        return ConversationRunner(
            build_app(model), store=store, user_id="ann", session_id=session, window_events=0
        )

    async with Store(db_url) as store, conversation(store, "first") as conv:
        await open_file(conv, sales)
        state = json.dumps(await conv.state())
        assert "Lyon" not in state and str(sales.parent) not in state

    erase_files(app_name="data", user_id="ann")  # as on another machine
    model = ScriptedModel(call("query", sql="SELECT sum(amount) FROM ventes_2024"), "1234.8", "No.")
    async with Store(db_url) as store:
        async with conversation(store, "first", model) as conv:
            turn = await conv.turn("What was it called, and what is its total?")
            assert 'Dataset "Ventes 2024.csv": 3 rows' in model.prompt(0)
            assert turn.tool_calls[0].result["rows"] == [[1234.8]]
            assert turn.response_text == "1234.8"
        async with conversation(store, "second", model) as other:
            await other.turn("Do I have a dataset?")
            assert "Ventes" not in model.prompt()
            assert "error" in await result(other, "query", sql="FROM ventes_2024")


async def test_the_system_prompt_stays_the_same_when_the_state_changes(sales):
    model = ScriptedModel(respond="Yes.")
    async with ConversationRunner(build_app(model)) as conv:
        await conv.turn("Hello")
        await open_file(conv, sales)
        await conv.turn("Et maintenant ?", state_delta={"lang": "fr"})
    before, after = (request.config.system_instruction for request in model.requests)
    assert before == after
    assert "TABLE ventes_2024" in model.prompt() and "en français" in model.prompt()


async def test_show_tables_lists_the_files_that_are_still_there(conv, sales):
    lost = shutil.copy(sales, sales.with_name("lost.csv"))
    await open_file(conv, lost)
    lost.unlink()
    shown = await result(conv, "query", sql="SHOW TABLES")
    assert shown["rows"] == [["ventes_2024"]] and "lost.csv is gone" in shown["notices"][0]


async def test_a_described_dataset(conv):
    stated = await result(conv, "dataset_profile", name="survey", rows=240, columns=12)
    assert stated == {"name": "survey", "rows": 240, "column_count": 12, "cells": 2880}
    assert await result(conv, "dataset_profile") == stated
    for rows in (-1, 2.5, True, None):
        assert "error" in await result(conv, "dataset_profile", name="x", rows=rows, columns=1)
    measured = await result(conv, "dataset_profile", name="ventes_2024", rows=9, columns=9)
    assert measured["cells"] == 9


async def test_a_file_that_has_changed_or_gone_is_noticed(sales, cache):
    model = ScriptedModel("Yes.", "Yes.")
    async with ConversationRunner(build_app(model)) as conv:
        await open_file(conv, sales)
        sales.touch()
        assert (await result(conv, "dataset_profile"))["notices"] == []

        before = sales.stat()
        sales.write_text(SALES.replace("1234", "4321"), encoding="utf-8")
        os.utime(sales, ns=(before.st_atime_ns, before.st_mtime_ns))
        await conv.turn("Still there?")
        assert 'file is "changed"' in model.prompt()
        answer = await result(conv, "query", sql="SELECT max(amount) FROM ventes_2024")
        assert answer["rows"] == [[4321.5]] and "has changed" in answer["notices"][0]

        sales.unlink()
        await conv.turn("And now?")
        assert 'file is "gone"' in model.prompt()
        assert "It had 3 rows" in (await result(conv, "dataset_profile"))["error"]
        assert not list(cache.rglob("*.parquet"))


async def test_no_argument_and_no_state_opens_a_path(conv, sales):
    async with ConversationRunner(
        app, store=conv.session_service, user_id="bob", state=await conv.state()
    ) as stranger:
        assert "error" in await result(stranger, "query", sql="FROM ventes_2024")
        assert "error" in await result(stranger, "dataset_profile", name=str(sales))
        assert "error" in await result(stranger, "plot", kind="bar", x="shop", dataset=str(sales))
        assert "error" in await result(stranger, "query", sql=["FROM", 1])


async def test_a_file_that_cannot_be_read_leaves_no_trace(conv, tmp_path):
    (tmp_path / "empty.csv").touch()
    for name in ("empty.csv", "absent.csv"):
        with pytest.raises(InvalidInput, match=name):
            await open_file(conv, tmp_path / name)
    assert list((await conv.state())["datasets"]) == ["Ventes 2024.csv"]


async def test_an_upload_follows_the_cache_folder(sales, cache, monkeypatch):
    upload = copies.user_folder("data", "ann") / "upload" / "content"
    upload.parent.mkdir(parents=True)
    shutil.copy(sales, upload)
    async with ConversationRunner(app, user_id="ann") as conv:
        await open_file(conv, upload, name="order.csv")
        monkeypatch.setenv("FILROUGE_CACHE", str(cache.rename(cache.with_name("other"))))
        assert (await result(conv, "query", sql="SELECT count(*) FROM data_order"))["rows"] == [[3]]


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"kind": "bar", "x": "SHOP", "y": "am"}, {"points": [["Évry", 1234.5], ["Lyon", 0.3]]}),
        ({"kind": "line", "x": "day", "y": "amount", "title": "$\\oops{$ 漢"}, {"rows": 3}),
        ({"kind": "histogram", "x": "day"}, {"rows": 3}),
        (
            {"kind": "histogram", "x": "n", "sql": "SELECT unnest([1, 1, 3, NULL]) AS n;"},
            {"points": [[1, 2, 2], [2, 3, 0], [3, 4, 1]], "rows_left_out": 1},
        ),
        (
            {"kind": "scatter", "x": "range", "y": "range", "sql": "FROM range(6000)"},
            {"notices": ["A sample of 5000 rows out of 6000"]},
        ),
    ],
)
async def test_a_plot_is_an_image_for_its_user_alone(conv, args, expected):
    plot = await result(conv, "plot", **args)
    assert {key: plot.get(key) for key in expected} == expected, plot
    place = {"app_name": "data", "plot_id": plot["plot_id"]}
    assert (await load_plot(conv.session_service, user_id="ann", **place)).startswith(b"\x89PNG")
    assert await load_plot(conv.session_service, user_id="bob", **place) is None


async def test_bars_account_for_every_row(conv):
    sql = (
        "SELECT CASE WHEN i < 10 THEN NULL WHEN i < 12 THEN ' ' ELSE 'c' || i END AS kind, "
        "nullif(1000 - i, 950) AS size FROM range(51) AS r(i)"
    )
    plot = await result(conv, "plot", kind="bar", x="kind", y="size", sql=sql)
    (first, *_, last), heights = plot["points"], [height for _, height in plot["points"]]
    assert (first, last[0]) == (["(empty)", sum(range(989, 1001))], "(9 others)")
    assert (sum(heights), plot["rows"], plot["rows_left_out"]) == (sum(range(951, 1001)), 50, 1)
    assert plot["notices"][-1] == "Not drawn: 1 of 51 rows, with no value for size"


async def test_a_plot_that_makes_no_sense_is_an_error(conv):
    assert "histogram, bar" in (await result(conv, "plot", kind="pie", x="shop"))["error"]
    assert "numbers" in (await result(conv, "plot", kind="histogram", x="shop"))["error"]


async def test_copies_are_private_and_can_be_removed(conv, sales, cache):
    assert (cache / "data").stat().st_mode & 0o077 == 0
    assert erase_files(app_name="data", user_id="bob") == 0
    assert erase_files(app_name="data", user_id="ann") == 1
    await open_file(conv, sales)
    await close_files(conv)
    assert not list(cache.rglob("*.parquet")) and sales.exists()
    assert "gone" in (await result(conv, "dataset_profile"))["error"]


async def test_a_figure_that_no_tool_gave_is_flagged(sales):
    model = ScriptedModel("The mean is 411.6 and the median 250.")
    async with ConversationRunner(build_app(model), state={"lang": "fr"}) as conv:
        await open_file(conv, sales)
        *events, turn = [item async for item in conv.stream("Moyenne ?")]
    assert turn.response_text.endswith("à vérifier : 250")
    assert not any(event.partial and event.content for event in events)


def test_rounded_and_local_forms_of_a_figure_are_accounted_for():
    sources = [{"mean": 4201.754385, "sum": 1437000, "share": 0.4419, "day": "2024-03-31"}]
    reply = "4,201.75 or 4 201,8; 1.4 million; 44 % on 31/03/2024, in 3 groups, `LIMIT 99`."
    assert unsourced(reply, sources) == []
    assert unsourced("4,201.9, 1.5 million and 12 345", sources) == ["4,201.9", "1.5", "12 345"]


def test_the_terminal_needs_no_model(sales, tmp_path, cache):
    def run(*arguments, typed=""):
        flags = ["--db", str(tmp_path / "a.db"), "--lang", "en", "--plots", str(tmp_path / "plots")]
        done = CliRunner().invoke(cli, ["data", *flags, *map(str, arguments)], input=typed)
        assert done.exit_code == 0, done.output
        return done.output

    typed = "/profile\n/sql SELECT sum(amount) FROM ventes_2024;\n/sql DROP VIEW ventes_2024\n"
    output = run(sales, typed=typed + "/plot bar shop\n/profile survey 240 x 12\n")
    for expected in ("3 rows × 3 columns", "411.6", "1234.8", "Refused", "2,880 cells"):
        assert expected in output
    assert len(list(Path(tmp_path / "plots").glob("bar-*.png"))) == 1
    assert "Ventes 2024.csv" in run(typed="how many rows?\n")
    assert "Ventes" not in run("--session", "other", typed="how many rows?\n")
    assert "No dataset" in run(typed="/forget\n/datasets\n")
    assert not list(cache.rglob("*.parquet"))
