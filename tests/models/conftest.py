import pytest

from filrouge.models import llm, retries
from tests.models.fixtures import blank_settings, server

__all__ = ["blank_settings", "server"]


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that retries would have slept."""
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(llm, "retrying", lambda: retries.retrying().copy(sleep=sleep))
    return slept
