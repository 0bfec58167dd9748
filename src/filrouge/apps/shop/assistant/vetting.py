"""Whether a model's own words may be shown."""

import re

from filrouge.apps.shop import words
from filrouge.apps.shop.assistant.phrases import FILLERS, NUMBERS
from filrouge.apps.shop.language import language_in, plain
from filrouge.apps.shop.pages import topics_in

_LONGEST = 600
_MARKUP = re.compile(r"[{}<>]|\w_\w|https?:|www\.")
_DEED = re.compile(
    r"\b(?:added|removed|updated|changed|placed|ordered|confirmed|cancell?ed|shipped|refunded|sent"
    r"|done|noted|processed|forwarded|on its way|i will|we will|cart|discount|free|stock|ajoutee?s?"
    r"|retiree?s?|supprimee?s?|modifiee?s?|passee|confirmee|annulee|expediee|envoyee?|enregistree?"
    r"|est fait|transmise?|je vais|nous allons|panier|reduction|gratuite?)\b"
)


def may_show(text: str, lang: str, *, facts: str = "", question: str = "") -> bool:
    """Not if it gives a figure, a deed or a rule of the shop that the facts do not have.

    Nor if it repeats a word of the `question` that they lack: a small model says yes to anything.
    """
    said, known = plain(text), plain(facts)
    if not said or len(text) > _LONGEST or _MARKUP.search(text):
        return False
    figures = {w for w in said.split() if re.search(r"\d", w) or NUMBERS.get(w, 0) > 1}
    asked = set(words.split(" ".join(w for w in plain(question).split() if w not in FILLERS)))
    unfounded = asked - set(words.split(known))
    return (
        language_in(text) in (lang, None)
        and figures <= set(known.split())
        and all(deed in known for deed in _DEED.findall(said))
        and topics_in(said) <= topics_in(known)
        and not (unfounded & set(words.split(said)))
        and not (unfounded and re.match(r"(?:yes|no|oui|non)\b", said))
    )
