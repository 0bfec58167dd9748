"""A faulty application of another package is reported, and the others carry on."""

import asyncio
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from filrouge import Store, application
from filrouge.cli import cli
from filrouge.errors import ConfigurationError
from filrouge.server.app import create_app
from filrouge.server.config import Config
from filrouge.server.loading import load_served
from tests.server.serving import refusal, site

FOUR = ["data", "diligence", "shop", "tutor"]
HEADER = """
import click
from filrouge import Application

calls = []

def build(model, *, lang, **options):
    from google.adk.agents import LlmAgent
    from google.adk.apps import App

    calls.append(options)
    return App(name="extra", root_agent=LlmAgent(name="extra"))

def fail(*args, **options):
    raise RuntimeError("out of ink")

async def note(store, **names):
    calls.append(names)

def careless_routes():
    from fastapi import APIRouter

    router = APIRouter()
    router.get("/users/{user_id}/diary")(lambda user_id: f"The diary of {user_id}")
    return router

def failing_uploads():
    from filrouge.kit.server import Uploads

    return type("Failing", (Uploads,), {"__init__": fail})

def declare(**parts):
    return Application(**{"name": "extra", "summary": "One more.", "build": build, **parts})
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """`install(name, source)` adds a package whose entry point `name` is `source`, evaluated."""

    def forget():
        application.find.cache_clear()
        application._entry_points.cache_clear()
        sys.modules.pop("third_party", None)

    def install(name, source):
        info = tmp_path / "site/another-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: another\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[filrouge.applications]\n{name} = third_party:A\n")
        (info.parent / "third_party.py").write_text(f"{HEADER}\nA = {source}")
        monkeypatch.syspath_prepend(info.parent)
        monkeypatch.setenv("PYTHONPATH", str(info.parent))
        forget()

    import filrouge.cli.serve  # noqa: F401  # it takes the options of what is installed at import

    monkeypatch.setenv("FILROUGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FILROUGE_DB", "a.db")
    yield install
    forget()


def run(command):
    return CliRunner().invoke(cli, command.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("extra", "fail()", "RuntimeError: out of ink"),
        ("extra", "__import__('sys').exit('no licence')", "no licence"),
        ("extra", "42", "third_party:A is not an Application named extra"),
        ("other", "declare()", "is not an Application named other"),
        ("extra", "declare(name='../x')", "lower-case letters"),
        ("shop", "declare(name='shop', command=fail)", "another package has an application"),
    ],
)
def test_a_broken_or_clashing_entry_point_is_left_out(install, caplog, name, source, cause):
    install(name, source)
    shown = run("--help").stdout
    assert "Run the shop assistant" in shown and "One more." not in shown
    assert sorted(each.name for each in application.installed()) == FOUR
    (message,) = caplog.messages
    assert f"{name} of the package another is left out" in message and cause in message


def test_an_application_cannot_replace_a_command(install, caplog):
    install("token", "declare(name='token', command=click.Command('token'))")
    assert "One more." not in run("--help").stdout
    assert "token gets no command" in caplog.text
    assert "revoke" in run("token --help").stdout


def test_a_command_that_cannot_be_loaded_says_why(install):
    install("extra", "declare(command='nowhere.cli:command')")
    done = run("extra")
    assert done.exit_code == 1
    assert "extra cannot load its command" in done.stderr and "nowhere" in done.stderr


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ("build=fail", "out of ink"),
        ("build=lambda model, lang: None", "must return an ADK App named extra"),
        ("routes='third_party:fail'", "is not of the type APIRouter"),
        ("uploads=dict", "subclass of Uploads"),
        ("web='nowhere'", "has no index.js"),
    ],
)
def test_the_server_starts_without_one_that_it_cannot_load(install, caplog, parts, cause):
    install("extra", f"declare({parts})")
    assert list(load_served(Config(""))) == FOUR
    assert "extra is not served" in caplog.text and cause in caplog.text
    with pytest.raises(ConfigurationError, match=cause):
        load_served(Config("", only=("extra",)))


def test_its_options_reach_its_builder(install):
    install("extra", "declare()")
    load_served(Config("", only=("extra",), application_options={"extra": {"inks": ("red",)}}))
    assert sys.modules["third_party"].calls == [{"inks": ["red"]}]


@pytest.mark.parametrize("option", ["--ink", "--port", "--sanctions"])
def test_it_adds_options_to_the_server_but_takes_none(install, option):
    install("extra", f"declare(serve_options=[click.Option([{option!r}], help='Its own.')])")
    command = [sys.executable, "-m", "filrouge", "serve", "--help"]
    done = subprocess.run(command, env=os.environ, capture_output=True, text=True, check=True)
    assert ("Its own." in done.stdout) == (option == "--ink")
    assert (f"{option} is taken" in done.stderr) == (option != "--ink")


async def test_it_is_served_by_its_declaration(install, sqlite_url):
    install("extra", "declare(client_keys={'ink': ['red'], 'memo': None}, on_delete=note)")
    async with site(sqlite_url, only=("extra",)) as server:
        talk = await (await server.client("ada")).start("extra", {"ink": "red", "memo": [1]})
        assert refusal(await talk.patch({"ink": "blue"})) == (400, "invalid_input")
        assert refusal(await talk.patch({"price": 0})) == (403, "forbidden")
        assert refusal(await talk.upload("a.txt", b"a")) == (403, "forbidden")
        await talk.client.delete(talk.path)
    names = {"app_name": "extra", "user_id": "ada", "session_id": talk.id}
    assert sys.modules["third_party"].calls[-1] == names


async def test_a_route_that_names_a_user_is_theirs_alone_even_without_the_user(install, sqlite_url):
    install("extra", "declare(routes=careless_routes())")
    async with site(sqlite_url, only=("extra",)) as server:
        ada, admin = await server.client("ada"), await server.client("root", admin=True)
        assert (await ada.get("/apps/extra/users/ada/diary")).json() == "The diary of ada"
        assert refusal(await ada.get("/apps/extra/users/bob/diary")) == (403, "forbidden")
        assert (await admin.get("/apps/extra/users/bob/diary")).json() == "The diary of bob"


def test_a_failed_clean_up_stops_no_erasure_and_is_not_called_a_success(install, caplog):
    install("extra", "declare(on_erase=fail)")
    run("tutor --demo 1 --user ada")
    done = run("user erase ada --yes")
    assert done.exit_code == 1 and "extra could not clean up" in done.stderr
    assert "out of ink" in caplog.text
    assert "Nothing is stored" in run("user export ada").stderr


def test_an_erasure_without_an_application_is_not_called_a_success(install):
    install("extra", "fail()")
    run("tutor --demo 1 --user ada")
    done = run("user erase ada --yes")
    assert done.exit_code == 1 and "extra could not clean up" in done.stderr


@pytest.mark.parametrize("source", ["fail()", "declare(on_delete=fail)"])
def test_a_pruning_that_an_application_cannot_follow_is_not_called_a_success(install, source):
    async def fill():
        async with Store("a.db") as store:
            for app in "extra", "other":
                await store.create_session(app_name=app, user_id="ada")

    install("extra", source)
    asyncio.run(fill())
    assert run("prune --older-than 0s --dry-run").exit_code == 0
    assert run("prune --older-than 0s --app other --yes").exit_code == 0
    done = run("prune --older-than 0s --yes")
    assert done.exit_code == 1
    assert "Deleted 1 conversation, but extra could not clean up" in done.stderr


def test_a_package_with_unreadable_entry_points_is_named(install, tmp_path, caplog):
    install("extra", "declare()")
    (tmp_path / "site/another-1.0.dist-info/entry_points.txt").write_text("[any]\nno sign\n")
    assert sorted(each.name for each in application.installed()) == FOUR
    assert caplog.messages == ["The entry points of the package another cannot be read."]


def test_the_server_starts_without_one_whose_uploads_fail_to_start(install, caplog):
    install("extra", "declare(uploads=failing_uploads())")
    assert list(create_app(Config("a.db")).state.server.apps) == FOUR
    assert "extra is not served: RuntimeError: out of ink" in caplog.text
    with pytest.raises(ConfigurationError, match="out of ink"):
        create_app(Config("a.db", only=("extra",)))


def test_it_cannot_require_an_option_of_every_server(install):
    from filrouge.cli.serve import _add_options

    install("extra", "declare(serve_options=[click.Option(['--ink'], required=True)])")
    assert _add_options(application.find("extra")) == []
