import json
import socket
from datetime import datetime, timedelta

import pytest
from click.testing import CliRunner
from pydantic import TypeAdapter

from filrouge.cli import cli
from filrouge.server.config import Config, OpenID


@pytest.fixture
def run(sqlite_url, monkeypatch):
    """`serve` announces itself and returns."""
    monkeypatch.setattr("filrouge.server.running.serve", lambda *args: args[-1]())
    monkeypatch.setattr("filrouge.server.running.configure_logs", lambda: None)
    return lambda *args: CliRunner().invoke(cli, args, env={"FILROUGE_DB": sqlite_url})


def test_tokens_are_created_listed_and_revoked(run):
    alice = json.loads(run("token", "create", "alice", "--admin", "--json").stdout)
    bob = run("token", "create", "bob").stdout.strip()
    listed = run("token", "list", "--json").stdout
    assert [(t["user"], t["admin"]) for t in json.loads(listed)] == [("alice", 1), ("bob", 0)]
    assert alice["token"] not in listed
    assert alice["id"] not in run("token", "list", "bob").stdout
    assert run("token", "revoke", alice["id"]).exit_code == 0
    assert run("token", "revoke", bob).exit_code == 0
    again = run("token", "revoke", bob)
    assert again.exit_code == 1 and bob not in again.output
    assert json.loads(run("token", "list", "--json").stdout) == []
    for user in ("", "a/b", " a", "a\x1b[2J", ".."):
        assert run("token", "create", user).exit_code == 1


def test_a_token_is_given_a_lifetime(run):
    token = json.loads(run("token", "create", "a", "--expires-in", "12h", "--json").stdout)
    created, expires = (datetime.fromisoformat(token[name]) for name in ("created", "expires"))
    assert expires - created == timedelta(hours=12)
    assert run("token", "create", "a", "--expires-in", "12").exit_code == 2


def test_sign_in_options_reach_the_workers_or_are_refused(run, monkeypatch):
    configs = []
    monkeypatch.setattr("filrouge.server.running.serve", lambda _, got, *__: configs.append(got))
    serve, issuer = ["serve", "--port", "0", "--only", "shop"], "--oidc-issuer=https://a.invalid"
    assert run(*serve, issuer, "--oidc-audience=us", "--oidc-admin-claim=a=b").exit_code == 0
    handover = TypeAdapter(Config)
    config = handover.validate_json(handover.dump_json(*configs))
    assert config.openid == OpenID("https://a.invalid", "us", admin_claim="a=b")
    for wrong in (issuer, "--admin=root", "--admin-header=X-Groups=staff"):
        assert run(*serve, wrong).exit_code == 2


def test_only_the_first_start_prints_a_link(run):
    first = run("serve", "--port", "0", "--only", "shop").stdout
    assert "Serving shop on http://127.0.0.1:" in first
    assert run("token", "revoke", first.partition("/#token=")[2].strip()).exit_code == 0
    assert "#token=" not in run("serve", "--port", "0", "--only", "shop").stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["nowhere"], "does not exist"),
        (["shop"], "Two applications are named shop"),
        (["--only", "shoop"], "the applications are data, diligence"),
        (["--identity-header", "X-User"], "go together"),
        (["--trusted-proxy", "proxy"], "10.0.0.0/24"),
        (["--allow-origin", "*"], "https://www.example.com"),
        (["--db", ":memory:"], "on disk"),
        (["--db", "mysql://x"], "Unknown database scheme"),
        (["--workers", "0"], "--workers"),
    ],
)
def test_a_bad_option_names_its_cause(run, tmp_path, options, cause):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/agent.py").write_text("import google.adk as a\nroot_agent=a.Agent(name='a')")
    result = run("serve", "--port", "0", *options)
    assert result.exit_code in (1, 2) and cause in result.stderr


def test_a_busy_port_does_not_use_up_the_first_link(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--only", "shop", "--port", str(taken.getsockname()[1]))
    assert result.exit_code == 1 and "Cannot listen on 127.0.0.1" in result.stderr
    assert "#token=" in run("serve", "--only", "shop", "--port", "0").stdout
