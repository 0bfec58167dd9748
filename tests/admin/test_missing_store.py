"""The operating commands, given a place that holds no store."""

COMMANDS = [
    "sessions list",
    "sessions show s",
    "sessions search w",
    "state show",
    "state log k",
    "state set k 1",
    "usage",
    "user export u",
    "user erase u --yes",
    "prune --older-than 1d",
    "backup out.db",
    "copy out.db",
    "export-adk out.db",
]


async def test_no_command_creates_the_store_that_it_was_to_read(filrouge, tmp_path):
    for command in COMMANDS:
        assert "There is no store" in await filrouge.error(*command.split())
    assert list(tmp_path.iterdir()) == []


async def test_a_foreign_file_is_refused_and_left_alone(on_sqlite, tmp_path):
    (path := tmp_path / "notes.txt").write_text("not a database\n" * 20)
    for command in COMMANDS:
        assert "not a filrouge store" in await on_sqlite.error(*command.split(), db=path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "not a database\n" * 20
