import socket
import traceback
from urllib.parse import quote

import pytest
from google.adk.agents import LlmAgent

from filrouge import ConversationRunner, InvalidInput, Store, StoreUnavailable
from filrouge.store.backends import postgres as backend
from filrouge.store.service import engine_of

# Each half must stay hidden, wherever a parser cuts the password.
FIRST, LAST = "54321", "tulip"
ODD = ["", "@", ":", "/", "?", "#", "%", "%zz", "[", "]", " ", "&", "+", "\\", "'", "é", "℀", "?a="]
RIGHT = f"{FIRST}@:/?#%[ &+\\é{LAST}"


@pytest.fixture(autouse=True)
def few_retries(monkeypatch):
    monkeypatch.setattr(backend, "RETRY_SECONDS", 0)


@pytest.fixture(scope="session")
def place(postgres):
    # Named so that a parser that takes the user for the host stays on this machine.
    postgres.sql(f"CREATE ROLE localhost LOGIN PASSWORD '{RIGHT}'")
    postgres.sql("CREATE DATABASE guarded OWNER localhost")
    return f"127.0.0.1:{postgres.port}/guarded"


def assert_hidden(text):
    assert FIRST not in text.replace(f"127.0.0.1:{FIRST}", "") and LAST not in text


async def failure_of(url):
    with pytest.raises((InvalidInput, StoreUnavailable)) as caught:
        async with Store(url) as store:
            await store.list_sessions(app_name="shop")
    assert_hidden("".join(traceback.format_exception(caught.value)) + repr(caught.value))
    return caught.value


@pytest.mark.parametrize("odd", ODD)
async def test_a_wrong_password_is_never_shown(place, odd):
    password = f"{FIRST}{odd}{LAST}"
    error = await failure_of(f"postgresql://localhost:{quote(password, safe='')}@{place}")
    assert "password authentication failed" in str(error)
    error = await failure_of(f"postgresql://localhost:{password}@{place}")
    assert "password authentication failed" in str(error) or "percent-encode" in str(error)


@pytest.mark.parametrize(
    "form", ["postgresql://localhost:{}@{}", "postgres://{1}?user=localhost&password={0}"]
)
async def test_an_odd_password_works_and_is_in_no_repr(place, form):
    agent = LlmAgent(name="clerk")
    async with (
        Store(form.format(quote(RIGHT, safe=""), place)) as store,
        ConversationRunner(agent, store=store) as conversation,
    ):
        assert await conversation.state() == {}
        engine = engine_of(store)
        for thing in (store, conversation, engine, engine.db, engine.db._url):
            assert LAST not in f"{thing!r} {vars(thing)}"


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("_not", "does not exist"),
        ("?sslmode=sometimes", "sslmode"),
        ("?sslmode=require", "SSL"),
        ("?colour=blue", "colour"),
        ("?statement_timeout=soon", "statement_timeout"),
        ("?pool_size=0", "pool_size"),
        ("?connect_timeout=soon", "connect_timeout"),
    ],
)
async def test_other_faults_name_their_cause_and_no_password(place, ending, cause):
    error = await failure_of(f"postgresql://localhost:{quote(RIGHT, safe='')}@{place}{ending}")
    assert cause in str(error)


async def test_a_missing_password_is_a_clear_error(place, monkeypatch, tmp_path):
    monkeypatch.delenv("PGPASSWORD", raising=False)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "none"))
    assert "password" in str(await failure_of(f"postgresql://localhost@{place}"))


@pytest.mark.parametrize(("listens", "cause"), [(False, "Connect call failed"), (True, "answer")])
async def test_a_closed_or_silent_port_is_a_clear_error(listens, cause):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        place = f"127.0.0.1:{ours.getsockname()[1]}/shop"
        error = await failure_of(f"postgresql://me:{FIRST}{LAST}@{place}?connect_timeout=0.3")
    assert place in str(error) and cause in str(error)


@pytest.mark.parametrize(
    "form",
    [
        "postgresql:/me:{}@127.0.0.1/shop",
        "host=127.0.0.1 user=me password={}",
        "mysql://me:{}@127.0.0.1/shop",
    ],
)
async def test_a_mistyped_url_is_refused_and_makes_no_file(form, tmp_path):
    assert isinstance(await failure_of(form.format(FIRST + LAST)), InvalidInput)
    assert list(tmp_path.iterdir()) == []
