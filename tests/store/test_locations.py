import re
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from filrouge import InvalidInput, MissingExtra, Store
from filrouge.store.backends.postgres_url import PostgresUrl


def test_bad_locations_name_the_cause(monkeypatch):
    with pytest.raises(InvalidInput, match="mysql") as raised:
        Store("mysql://user:secret@127.0.0.1/db")
    assert "secret" not in str(raised.value)
    monkeypatch.setitem(sys.modules, "asyncpg", None)
    for name in "postgres", "postgres_pool":
        monkeypatch.delitem(sys.modules, f"filrouge.store.backends.{name}", raising=False)
    with pytest.raises(MissingExtra, match=r"pip install 'filrouge\[postgres\]'"):
        Store("postgresql://127.0.0.1/db")


async def test_urls_as_providers_and_sqlalchemy_write_them(postgres_url):
    _, place, name = re.split("@|/(?=db_)", postgres_url)
    for url in (
        f"postgres://test@{place}/{name}?channel_binding=prefer&keepalives=1&gssencmode=disable",
        f"postgresql+asyncpg://test@{place}/{name}?prepared_statement_cache_size=0&ssl=false",
        f"postgresql+psycopg2://test@/{name}?host={place}&host=127.0.0.1:1&keepalives_idle=30",
        f"{postgres_url}?pgbouncer=true&connection_limit=1&schema=public&supa=base-pooler.x",
        f"{postgres_url}?options=-c%20statement_timeout%3D9000&application_name=x&sslsni=1",
    ):
        async with Store(url) as store:
            assert (await store.list_sessions(app_name="app")).sessions == []


def test_a_protection_that_a_url_asks_for_is_not_dropped():
    url = PostgresUrl("postgresql://u:p@127.0.0.1/db?sslmode=require&channel_binding=require")
    options = parse_qs(urlsplit(url.dsn.get_secret_value()).query)
    assert options["sslmode"] == ["verify-full"]
    assert "BEGIN CERTIFICATE" in Path(*options["sslrootcert"]).read_text("utf-8")
    for option in "gssencmode=require", "require_auth=scram-sha-256":
        with pytest.raises(InvalidInput, match=option.partition("=")[0]):
            Store(f"postgresql://127.0.0.1/db?{option}")
