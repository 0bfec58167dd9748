from filrouge.store.cache import EventCache
from filrouge.store.service import engine_of
from tests.support.agents import IDS, event

OWNER = {"app_name": "app", "user_id": "u"}


def test_the_cache_reuses_free_events_and_stays_under_its_limit():
    cache, body = EventCache(max_bytes=200_000), event("hi").model_dump_json()
    address = id(cache.add(1, 1, body))
    assert id(cache.lend(1, [1])[0]) == address
    for token in range(2, 300):
        cache.add(token, 1, body)
        assert 0 < cache.size <= 200_000
    assert cache.lend(1, [1]) == [None]


async def test_a_deleted_or_erased_conversation_leaves_the_cache(filrouge_store):
    store, cache = filrouge_store, engine_of(filrouge_store).cache
    for remove, names in (store.delete_session, IDS), (store.erase_user, OWNER):
        await store.append_event(await store.create_session(**IDS), event("secret"))
        assert cache.size > 0
        await remove(**names)
        assert cache.size == 0
