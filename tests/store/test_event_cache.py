from filrouge.store.cache import EventCache
from tests.support.agents import event


def test_the_cache_reuses_free_events_and_stays_under_its_limit():
    cache, body = EventCache(max_bytes=200_000), event("hi").model_dump_json()
    address = id(cache.add(1, 1, body))
    assert id(cache.lend(1, [1])[0]) == address
    for token in range(2, 300):
        cache.add(token, 1, body)
        assert 0 < cache.size <= 200_000
    assert cache.lend(1, [1]) == [None]
