from datetime import date

import pytest
from click.testing import CliRunner

from filrouge.apps.diligence.documents import Documents
from filrouge.apps.diligence.identifiers import parse_supplier
from filrouge.apps.diligence.researchers import Inquiry
from filrouge.apps.diligence.scoring import assess
from filrouge.apps.diligence.screening import Screen
from filrouge.apps.diligence.sources import bodacc, connect, registry
from filrouge.apps.diligence.wording import worded
from filrouge.cli import cli
from tests.apps.diligence.services import ALPHA, Services


@pytest.fixture(autouse=True)
def services(monkeypatch):
    """Every test's default URLs are this local server's."""
    services = Services()
    monkeypatch.setenv("FILROUGE_REGISTRY_URL", services.url)
    monkeypatch.setenv("FILROUGE_BODACC_URL", services.url)
    monkeypatch.setenv("FILROUGE_LISTS_URL", services.url)
    for module in (registry, bodacc):
        monkeypatch.setattr(module, "_PER_SECOND", 1000)
    yield services
    services.close()


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def research():
    """Run one researcher, and score what it found."""

    async def research(researcher, supplier=ALPHA, *, lists=(), today=None, **documents):
        async def screens():
            return [Screen(lists)] if lists else []

        asked, day = parse_supplier(supplier), today or date.today()
        inquiry = Inquiry(asked, "en", day, connect(), Documents(**documents), screens)
        name = researcher.__name__
        check = assess({name: await researcher(inquiry)}).checks[name]
        for fact in check.facts + check.gaps:
            assert worded(fact, "fr").text != worded(fact, "en").text
        return check, {fact.code: fact for fact in check.facts + check.gaps}

    return research


@pytest.fixture
def diligence(tmp_path):
    def run(*arguments, exit_code=0):
        line = ["diligence", *map(str, arguments), "--db", str(tmp_path / "d.db")]
        result = CliRunner().invoke(cli, line, env={"LC_ALL": "C"}, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run
