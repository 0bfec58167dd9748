"""Definitions, which keep a small model to the facts and stand in for a failing one."""

import re

from filrouge.apps.tutor.bundled import source
from filrouge.apps.tutor.spelling import fold
from filrouge.kit.texts import Language

_MOST = 2


def definitions(theme: str, message: str, lang: Language) -> list[str]:
    """Those of the notions that the message names, the lesson's theme first."""
    glossary, text = source("glossary"), fold(message)
    if theme not in glossary:
        return []
    entries = (entry for name in sorted(glossary, key=theme.__ne__) for entry in glossary[name])
    return [entry[lang] for entry in entries if re.search(rf"\b({entry['named']})\b", text)][:_MOST]
