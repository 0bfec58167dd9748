"""Give `adk web`, `adk run` and `adk api_server` a `Store` and its memory. See docs/adk.md.

ADK imports this module when a folder's `services.yaml` names `AdkStore`; nothing else should,
because importing it also makes the store those commands' default.
"""

import os
from typing import ClassVar
from urllib.parse import parse_qsl, urlsplit

import platformdirs

from filrouge.adk.commands import use_by_default, use_memory_by_default
from filrouge.errors import InvalidInput
from filrouge.memory.service import MemoryService
from filrouge.store import Store

_SCHEME = "filrouge://"


class AdkStore(Store):
    """A `Store` that ADK's service registry can build.

    `filrouge://` alone is the database of the `filrouge` command. `filrouge:///shop.db` and
    `filrouge:////var/shop.db` are SQLite files. Any other URL is the Store's own.
    """

    latest: ClassVar[Store | None] = None

    def __init__(self, uri: str = _SCHEME, **ignored: object) -> None:
        if uri == _SCHEME:
            default = platformdirs.user_data_path("filrouge") / "filrouge.db"
            uri = os.environ.get("FILROUGE_DB") or str(default)
        elif uri.startswith(_SCHEME):
            uri = uri.removeprefix(_SCHEME).removeprefix("/")
        super().__init__(uri)
        AdkStore.latest = self


class AdkMemory(MemoryService):
    """The memory of the command's store: `filrouge://`, or `filrouge://?embedder=local`.

    If the sessions are kept elsewhere, it holds what it is given, and only in memory.
    """

    def __init__(self, uri: str = _SCHEME, **ignored: object) -> None:
        parts = urlsplit(uri)
        options = dict(parse_qsl(parts.query))
        if parts.netloc or parts.path or options.keys() - {"embedder"}:
            raise InvalidInput(
                f"The memory service is {_SCHEME} or {_SCHEME}?embedder=NAME."
                " Name the database in --session_service_uri."
            )
        super().__init__(Store(), embedder=options.get("embedder"))

    @property
    def _store(self) -> Store:
        return AdkStore.latest or self._given  # ADK may build the memory before the store


use_by_default(AdkStore)
use_memory_by_default("filrouge", AdkMemory)
