"""A customer's words in a plain form, and the language that they are in."""

import re

from filrouge.apps.shop.words import fold, listed
from filrouge.kit.texts import Language

_SPELT_OUT = [
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"\b(do|does|did|is|are|has|have|was|would|should|could)n'?t\b", r"\1 not"),
    (r"\bi'?m\b", "i am"),
    (r"\b(?:i'd|id(?= like))\b", "i would"),
    (r"\b(i|we)'ll\b|\b(i)ll(?= (?:take|have)\b)", r"\1\2 will"),
    (r"\b(what|where|that|it|there|how|who|here)'s\b", r"\1 is"),
    (r"\b(what|where|that)s\b", r"\1 is"),
    (r"(?<=\w)'(?:s|ll|ve|re|d)\b", ""),
    (r"\bs'? ?il (?:vous|te) plait\b", "svp"),
    (r"\bquelqu'? ?un\b", "quelquun"),
    (r"\baujourd'hui\b", "aujourdhui"),
    (r"\b([ldjmnstc]|qu)'(?=\w)", r"\1e "),
    (r"\b(j|qu|n) (?=[aeiouy])", r"\1e "),
    (r"\b(?:qu|que) est[ -]ce que?\b", "quoi"),
    (r"\best[ -]ce que?\b", "estceque"),
    (r"-t-", " "),
    (r"\b(\d+) ?[x×](?=\s|$)", r"x \1"),
    (r"(?:\bx|×) ?(?=\d)", "x "),
]
# Without its accent it is the English article, which names no product. Its plural is not.
_TEA = re.compile(r"(?i)\bthé\b|(?:(?<=\bdu )|(?<=\bde )|(?<=\bun )|(?<=\ble ))the\b")
_ENGLISH = listed(
    """the i you my your is are do does did it that this to of and for with please want would
    like have what where when how can could add remove make order cancel show need yes
    thanks thank hello hi hey one two three four five just only any some not from cart
    basket send ship deliver buy take get put looking speak talk someone human more change
    delivery return hours open first last checkout in at we they there much many will"""
)
_FRENCH = listed(
    """le la les un une des du de je vous tu mon ma mes votre vos est sont et pour avec svp stp
    veux voudrais avez quoi quel quelle quels quelles ou quand comment combien ajoute
    ajoutez ajouter retire retirez enleve enlevez supprime commande commander annule
    annuler annulez oui non merci bonjour salut bonsoir deux trois quatre cinq seul
    seulement pas ne que qui panier livrer livrez cherche parler quelquun au aux en ce ca
    moi mets mettez finalement plutot livraison retour horaires estceque il faut suis
    premier dernier derniere dans sur"""
)


def plain(text: str) -> str:
    """Lower-case words with no accent, contraction or punctuation, one space apart."""
    text = fold(_TEA.sub("thés", text.replace("’", "'")))
    for pattern, spelling in _SPELT_OUT:
        text = re.sub(pattern, spelling, text)
    return " ".join(re.findall(r"[^\W_]+", text))


def language_in(text: str) -> Language | None:
    """None if its common words do not tell, as with a product's name or an address alone."""
    # What follows a number is often an address, which may be in either language.
    for part in (re.split(r"\d", text)[0], re.sub(r"\d+\W+(?:rue|av|bd|place|all).*", "", text)):
        said = plain(part).split()
        english, french = (sum(word in known for word in said) for known in (_ENGLISH, _FRENCH))
        if english != french:
            return "en" if english > french else "fr"
    return None
