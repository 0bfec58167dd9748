"""The data analyst: exact profiles of files, and a conversation that remembers them.

Trusted code opens a file with `open_file`. No tool takes a path.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "ReadOptions",
    "build_data_agent",
    "close_files",
    "erase_files",
    "load_plot",
    "open_file",
]

if TYPE_CHECKING:
    from filrouge.apps.data.agent import build_data_agent
    from filrouge.apps.data.copies import erase_files
    from filrouge.apps.data.opening import close_files, open_file
    from filrouge.apps.data.reading import ReadOptions
    from filrouge.apps.data.storage import load_plot
else:
    # `filrouge --help` imports this package, and needs none of them.
    _HOMES = {
        "ReadOptions": "reading",
        "build_data_agent": "agent",
        "close_files": "opening",
        "erase_files": "copies",
        "load_plot": "storage",
        "open_file": "opening",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"filrouge.apps.data.{_HOMES[name]}"), name)
