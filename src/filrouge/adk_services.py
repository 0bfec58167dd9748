"""Give `adk web`, `adk run` and `adk api_server` a `Store`. See docs/adk.md.

ADK imports this module when a folder's `services.yaml` names `AdkStore`; nothing else should,
because importing it also makes the store those commands' default.
"""

import os

import platformdirs

from filrouge.adk.commands import use_by_default
from filrouge.store import Store

_SCHEME = "filrouge://"


class AdkStore(Store):
    """A `Store` that ADK's service registry can build.

    `filrouge://` alone is the database of the `filrouge` command. `filrouge:///shop.db` and
    `filrouge:////var/shop.db` are SQLite files. Any other URL is the Store's own.
    """

    def __init__(self, uri: str = _SCHEME, **ignored: object) -> None:
        if uri == _SCHEME:
            default = platformdirs.user_data_path("filrouge") / "filrouge.db"
            uri = os.environ.get("FILROUGE_DB") or str(default)
        elif uri.startswith(_SCHEME):
            uri = uri.removeprefix(_SCHEME).removeprefix("/")
        super().__init__(uri)


use_by_default(AdkStore)
