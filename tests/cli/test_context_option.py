"""--context-tokens reaches the conversations of every command that takes a model."""

import pytest
from click.testing import CliRunner

from filrouge import ConversationRunner
from filrouge.cli import cli
from filrouge.server import running
from tests.server.serving import site


@pytest.fixture
def sizes(monkeypatch):
    """What each conversation was given as `context_tokens`."""
    given, original = [], ConversationRunner.__init__

    def recording(self, *args, **options):
        given.append(options.get("context_tokens"))
        original(self, *args, **options)

    monkeypatch.setattr(ConversationRunner, "__init__", recording)
    return given


@pytest.mark.parametrize(
    "command", ["chat helper", "shop", "data chat", "diligence demo brumaval --json"]
)
def test_the_conversation_is_given_the_size(command, sizes):
    CliRunner().invoke(cli, ["init", "helper"])
    done = CliRunner().invoke(cli, [*command.split(), "--db", "a.db", "--context-tokens", "3000"])
    assert done.exit_code == 0, done.output
    assert sizes == [3000]


def test_the_server_hands_the_size_to_its_workers(monkeypatch):
    handed = []
    monkeypatch.setattr(running, "serve", lambda app, config, *_: handed.append(config))
    monkeypatch.setattr(running, "configure_logs", lambda: None)
    flags = "--only shop --port 0 --workers 2 --db a.db --context-tokens 3000"
    assert CliRunner().invoke(cli, ["serve", *flags.split()]).exit_code == 0
    assert running._CONFIG.validate_json(running._CONFIG.dump_json(*handed)).context_tokens == 3000


async def test_the_server_gives_the_size_to_a_turn(sqlite_url, sizes):
    async with site(sqlite_url, only=("shop",), context_tokens=3000) as served:
        talk = await (await served.client("ada")).start("shop")
        await talk.call("view_cart")
    assert sizes[-1] == 3000
