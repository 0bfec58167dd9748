"""The stored format, as an append-only list of SQL files. Never edit a released one."""

from importlib.resources import files

from filrouge.errors import StoreUnavailable
from filrouge.store.database import Dialect

FORMAT_VERSION = 2


def scripts_after(version: int, dialect: Dialect) -> list[str]:
    """Format N is the files `NNN[_topic]_common.sql` and `NNN[_topic]_<dialect>.sql`.

    They run in the order of their names, in one transaction.
    """
    endings = "_common.sql", f"_{dialect}.sql"
    paths = sorted(files(__name__).iterdir(), key=lambda path: path.name)
    return [
        path.read_text("utf-8")
        for path in paths
        if path.name.endswith(endings) and version < int(path.name[:3]) <= FORMAT_VERSION
    ]


def refuse_newer(what: str, version: int, known: int = FORMAT_VERSION) -> None:
    if version > known:
        raise StoreUnavailable(
            f"{what} has format {version}, from a newer version; this one reads up to {known}. "
            "Upgrade filrouge. Nothing was changed."
        )
