"""Reporting tokens by day, app and user."""

from tests.admin.pantry import fill


async def test_usage(filrouge):
    await fill(filrouge.db)
    report = await filrouge.json("usage", "--since", "2d")
    tokens = {"alice": 0, "bob": 0}
    for row in report["usage"]:  # there are two days if it ran over midnight
        tokens[row["user_id"]] += row["total_tokens"]
    assert tokens == {"alice": 8 * 12, "bob": 2 * 12}
    assert report["total"]["calls"] == 10
    assert (await filrouge.json("usage", "--user", "bob"))["total"]["prompt_tokens"] == 20
    assert (await filrouge.json("usage", "--since", "2999-01-01"))["usage"] == []
    assert "such as" in await filrouge.error("usage", "--since", "March", code=2)
    await filrouge.run("user", "erase", "alice", "--yes")
    assert (await filrouge.json("usage"))["total"] == report["total"]
    shown = (await filrouge.run("usage")).stdout
    assert "(erased)" in shown and "alice" not in shown
