"""Brings a user's index and vectors up to date ahead of a search, for those who can watch."""

from filrouge.errors import FilrougeError, ModelUnavailable
from filrouge.memory.embedders import EmbedderChoice, embedder_for
from filrouge.memory.postings import Progress, index_words
from filrouge.store import UserMemory


async def catch_up(
    memory: UserMemory,
    embedder: EmbedderChoice | None,
    progress: Progress,
    *,
    drop_others: bool = False,
) -> int:
    """Return how many events were embedded. `drop_others` then deletes other embedders' vectors."""
    await index_words(memory, None, await memory.extent(None), progress=progress)
    if embedder is None:
        return 0
    from filrouge.memory.meaning import Meaning

    try:
        meaning = Meaning(memory, embedder_for(embedder), None)
        count = await meaning.catch_up(progress)
    except Exception as error:
        if isinstance(error, FilrougeError) and not isinstance(error, ModelUnavailable):
            raise
        raise ModelUnavailable(f"The embedder failed ({error!s:.300}).") from error
    if drop_others:
        await memory.drop_other_vectors(await meaning.name())
    return count
