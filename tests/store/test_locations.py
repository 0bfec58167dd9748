import sys

import pytest

from filrouge import InvalidInput, MissingExtra, Store


def test_bad_locations_name_the_cause(monkeypatch):
    with pytest.raises(InvalidInput, match="mysql") as raised:
        Store("mysql://user:secret@127.0.0.1/db")
    assert "secret" not in str(raised.value)
    monkeypatch.setitem(sys.modules, "asyncpg", None)
    for name in "postgres", "postgres_pool":
        monkeypatch.delitem(sys.modules, f"filrouge.store.backends.{name}", raising=False)
    with pytest.raises(MissingExtra, match=r"pip install 'filrouge\[postgres\]'"):
        Store("postgresql://127.0.0.1/db")
