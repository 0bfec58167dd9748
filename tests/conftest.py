import gc
import os
import warnings
from pathlib import Path

import pytest

from filrouge.testing import SlowStore
from tests.support.postgres import HOW_TO_INSTALL, Postgres, find_binaries

pytest_plugins = ["filrouge.testing.fixtures"]

MODEL_SETTINGS = ("MODEL", "ACTIVE_PROVIDER", "GOOGLE_GENAI_USE_VERTEXAI")


def skip_or_fail(reason):
    """CI installs every program that tests need, so there a missing one is a failure."""
    (pytest.fail if os.environ.get("FILROUGE_NO_SKIP") else pytest.skip)(reason)


@pytest.fixture
def missing_program():
    return skip_or_fail


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path):
    """No test finds the developer's keys, `.env` or data."""
    for name in list(os.environ):
        is_setting = name in MODEL_SETTINGS or name.endswith(("_API_KEY", "_BASE_URL", "_MODEL"))
        if is_setting and not name.startswith("FILROUGE_"):
            monkeypatch.delenv(name)
    monkeypatch.delenv("FILROUGE_DB", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def quiet_adk_sqlite():
    """Python warns of `SqliteSessionService`'s open connection (3.13) and of its `?1` (3.12)."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "unclosed database", ResourceWarning)
        warnings.filterwarnings("ignore", "binding .* is a named parameter", DeprecationWarning)
        yield
        gc.collect()


@pytest.fixture(scope="session")
def postgres():
    if not find_binaries():
        skip_or_fail(f"no PostgreSQL binaries: {HOW_TO_INSTALL}")
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    url = postgres.new_database()
    yield url
    postgres.sql(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'store.db'}"


@pytest.fixture(params=["sqlite", "postgres"])
def db_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def store_url(request):
    return None if request.param == "memory" else request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
async def store(store_url):
    async with SlowStore(store_url, commit_seconds=0 if store_url else 0.001) as store:
        yield store


@pytest.fixture(scope="session")
def samples():
    folder = os.environ.get("FILROUGE_SAMPLES")
    if not folder:
        pytest.skip("set FILROUGE_SAMPLES to the folder of real sample files")
    return Path(folder)


def pytest_collection_finish():
    """The collector would walk ADK's million objects again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
