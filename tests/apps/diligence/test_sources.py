import asyncio

import pytest

from filrouge import InvalidInput
from filrouge.apps.diligence.identifiers import parse_supplier
from filrouge.apps.diligence.sources import connect, http, registry
from filrouge.apps.diligence.sources.http import SourceDown
from tests.apps.diligence.services import ALPHA, BETA, HANG, company, notice

REAL_RATE = registry._PER_SECOND


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("552 032 534", "552032534"),
        ("552\u202f032\xa0534\n", "552032534"),
        ("SIRET : 552.032.534 00703", "55203253400703"),
        ("FR 27 552032534", "552032534"),
        ("35600000009075", "35600000009075"),  # La Poste's rule
        ("35600000000048", "35600000000048"),  # its head office, by the usual rule
        ("35600000000014", "35600000000014"),
        ("3M France", ""),
    ],
)
def test_identifiers_as_people_type_them(typed, number):
    assert parse_supplier(typed).number == number


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("552 032 535", "checksum"),
        ("55203253400704", "checksum"),
        ("FR28552032534", "checksum"),
        ("000000000", "checksum"),
        ("55203253", "8 digits"),
        ("5,52033E+13", "spreadsheet"),
        (" ", "Give"),
        ("a" * 201, "at most"),
    ],
)
def test_bad_identifiers_name_their_cause(typed, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse_supplier(typed)


@pytest.fixture
def clock(monkeypatch):
    """Time passes only when the client sleeps."""

    class Clock:
        now = 1000.0
        timeout, to_thread = staticmethod(asyncio.timeout), staticmethod(asyncio.to_thread)

        def monotonic(self):
            return self.now

        async def sleep(self, seconds):
            self.now += seconds + 1e-9

    clock = Clock()
    monkeypatch.setattr(http, "time", clock)
    monkeypatch.setattr(http, "asyncio", clock)
    return clock


async def test_at_most_seven_requests_a_second(services, clock, monkeypatch):
    monkeypatch.setattr(registry, "_PER_SECOND", REAL_RATE)
    times = []
    services.on_request = lambda _: times.append(clock.now)
    client = registry.Registry(services.url, 5, None)
    for _ in range(15):
        await client.find(ALPHA)
    assert min(later - earlier for earlier, later in zip(times, times[7:], strict=False)) > 1


async def test_retry_after_is_obeyed(services, clock):
    services.faults["registry"] = [(429, {"Retry-After": "3"}, "")]
    assert (await connect().registry.find(ALPHA)).name == "ALPHA OUTILLAGE"
    assert clock.now >= 1003


async def test_a_long_retry_after_holds_back_later_requests_too(services, clock):
    services.faults["registry"] = [(429, {"Retry-After": "90"}, "")]
    client = connect().registry
    for _ in range(2):
        with pytest.raises(SourceDown, match="429"):
            await client.find(ALPHA)
    assert len(services.requests["registry"]) == 1
    services.faults["registry"] = [(429, {"Retry-After": "90"}, "")]
    assert await connect(patience_seconds=120).registry.find(ALPHA)


@pytest.mark.parametrize("fault", [(500, {}, ""), (429, {"Retry-After": "soon"}, "")])
async def test_retries_stop_within_five_seconds(services, clock, fault):
    services.faults["registry"] = [fault] * 2
    assert await connect().registry.find(ALPHA)
    services.faults["registry"], started = [fault] * 99, clock.now
    with pytest.raises(SourceDown, match=f"HTTP {fault[0]}"):
        await connect().registry.find(ALPHA)
    assert 2 < clock.now - started <= 5


async def test_a_silent_or_absent_service_is_down(services, monkeypatch):
    monkeypatch.setattr(http, "RETRY_SECONDS", 0.4)
    services.faults["bodacc"] = [HANG]
    with pytest.raises(SourceDown, match="timeout"):
        await connect().bodacc.notices(ALPHA)
    services.close()
    with pytest.raises(SourceDown, match=r"unreachable|timeout"):
        await connect().bodacc.notices(ALPHA)


@pytest.mark.parametrize("body", ["", "<html>", "{}", "[]", '{"results": [1], "total_count": 1}'])
async def test_nonsense_is_not_an_empty_answer(services, body):
    services.faults = {name: [(200, {}, body)] for name in services.faults}
    for call in (connect().registry.find, connect().bodacc.notices):
        with pytest.raises(SourceDown, match="malformed"):
            await call(ALPHA)


async def test_another_company_is_never_taken_for_the_one_asked(services):
    services.faults["registry"] = [(200, {}, {"results": [company(BETA)], "total_results": 1})]
    assert await connect().registry.find(ALPHA) is None


async def test_every_page_is_read_or_none(services):
    services.notices = [notice("modification", "2020-01-01", id=str(n)) for n in range(230)]
    assert len(await connect().bodacc.notices(ALPHA)) == 230
    assert [query["offset"] for query in services.requests["bodacc"]] == ["0", "100", "200"]
    first = (200, {}, {"total_count": 230, "results": services.notices[:100]})
    for second in (first, (200, {}, {"total_count": 230, "results": []}), (404, {}, "")):
        services.faults["bodacc"] = [first, second]
        with pytest.raises(SourceDown):
            await connect().bodacc.notices(ALPHA)


async def test_base_urls(services):
    for suffix in ("/", "/api/explore/v2.1"):
        assert await connect(bodacc_url=services.url + suffix).bodacc.notices(ALPHA) == []
    with pytest.raises(InvalidInput, match="not a base URL"):
        connect("localhost")
