"""Finds the answer in a message such as "I think it's B, because…"."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from filrouge.apps.tutor import grading
from filrouge.apps.tutor.questions import Question
from filrouge.apps.tutor.spelling import fold, readings, tidy

_FILLER = (
    r"hm+|uh+|um+|er+|euh+|heu+|ah|oh|ok(?:ay)?|well|so|then|easy|facile|alors|donc|bon|ben|bah"
    r"|but|mais|actually|en fait|wait|attends|sorry|pardon|hi|hello|bonjour|salut|thanks|merci"
)
_FRAME = (
    r"i(?: really)? (?:think|guess|believe|reckon|suppose|say|choose|pick|bet|answer)(?: that)?"
    r"|i(?:'?d| would|'?ll| will) (?:say|guess|go (?:with|for)|pick|choose|take|try)"
    r"|(?:i'?m going|i go|let'?s go|going) (?:with|for)|let'?s (?:say|try)"
    r"|(?:i'?m |je (?:ne )?suis )?(?:not (?:so |really )?sure|pas (?:trop )?s[uû]re?)"
    r"|i'?m (?:pretty |quite )?sure|i (?:don'?t|do not) (?:really )?know|je (?:ne )?sais pas"
    r"|(?:the |my )?(?:right |correct |final )?(?:answer|result|output|guess)(?: is| would be)?"
    r"|(?:it|that|this)(?:'?s| is|(?: must| should| would| could| might| has to|'d) be)"
    r"|(?:it |that |this |the \w+ )?(?:will |would |should )?(?:print"
    r"|return|output|give|mean|raise)s?"
    r"|(?:is|isn'?t) it|(?:could|would|might) it be|(?:can it|could|might) be"
    r"|(?:must|should) be|is the answer|option|choice|letter|number|num[ée]ro|go (?:for|with)"
    r"|maybe|perhaps|probably|definitely|obviously|surely|clearly"
    r"|je (?:pense|crois|suppose|parie)(?: que| à)?|j'imagine(?: que)?|il me semble(?: que)?"
    r"|je (?:dirais?|dis|choisis|r[ée]ponds|prends|tente|vais dire)(?: que)?|j'opte pour|disons"
    r"|(?:la |ma |le )?(?:bonne )?(?:r[ée]ponse|r[ée]sultat)(?: est| serait)?|(?:le )?choix"
    r"|c'? ?est|ce serait|(?:[cç]a|ce) (?:doit|devrait) [eê]tre|est-ce(?: que)?"
    r"|(?:[cç]a|cela|il|elle|le code|la requ[eê]te) (?:affiche|l[èe]ve"
    r"|renvoie|retourne|donne|fait|vaut)"
    r"|[cç]a veut dire|l'option|(?:la )?lettre|[àa] mon avis|selon moi|pour moi"
    r"|peut[- ][eê]tre|sans doute|s[uû]rement|probablement|[ée]videmment"
)
_LEAD = re.compile(rf"(?:(?P<frame>{_FRAME})|{_FILLER})(?:[,:.…!]+ ?| :? ?)", re.IGNORECASE)
_TAIL = re.compile(
    r",? (?:i (?:think|guess|believe|suppose)|maybe|perhaps|probably|right|please|of course"
    r"|je (?:pense|crois|suppose|dirais)|peut[- ][eê]tre|bien s[uû]r|non|no|[àa] mon avis"
    r"|is (?:my|the) (?:\w+ )?answer|rows?|lignes?"
    r"|then|alors|thanks|merci|stp|svp|lol|mdr|easy|facile"
    r"|[:;]-?[)(d]|[\u2600-\u27bf\U0001f300-\U0001faff]+)$",
    re.IGNORECASE,
)
_REASON = re.compile(r",? (?:because|since|parce qu|car |puisqu|but |mais )|[,.;!?] | \(| - ", re.I)
_CONCLUSION = re.compile(r"(?:\b(?:so|therefore|hence|donc|alors|but|mais)\b,?|[,:=→]|->) ", re.I)
_CORRECTION = re.compile(
    r"(?<=\S)\W+(?:(?:no|non|wait|attends|sorry|pardon|actually|rather"
    r"|i mean|plut[oô]t|enfin)\W+)+",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"((?!because|since|parce|car ).)* (or|ou) ", re.IGNORECASE)
_COPULA = re.compile(r"(\b(is|be|est|say|dit|dire|means?)|'s|[=:])( (an?|the|to))?$|^une?$")
_NO_CLAIM = re.compile(
    r"\b(not|pas|or|ou|what|why|how|quoi|pourquoi|name|appelle|my \w+ is$)\b|n't\b"
    r"|\b(i'?m|i am|suis|at|since|until|in|by|de|a|level|niveau|question|line|ligne|python)$"
    r"|\b(meant|said|typed|was|did|voulais|j'ai|j'en|j'avais|c'etait)\b"  # looks back
)
# Where one of these is right, another is a wrong answer, and not a word to the tutor.
_FAMILIES = (
    {*keyword.kwlist, "next", "exit", "stop"},
    {"yes", "no", "nope", "oui", "non", "true", "false"},
    {"select", "from", "where", "having", "when", "case", "like", "show", "describe", "explain"},
)
_TRUTHS = {"vrai": "True", "faux": "False"}
_MOST_LAYERS = 12
_ARTICLE = re.compile(r"(?:the|la|le) ", re.IGNORECASE)
_PLACES = (
    "first|1st|premiere?|1ere?",
    "second|2nd|seconde|deuxieme|2e(me)?",
    "third|3rd|troisieme|3e(me)?",
    "fourth|4th|quatrieme|4e(me)?",
)
_LAST = "last|derniere?"
_UNITS = (
    "zero one|un two|deux three|trois four|quatre five|cinq six seven|sept eight|huit nine|neuf "
    "ten|dix eleven|onze twelve|douze thirteen|treize fourteen|quatorze fifteen|quinze "
    "sixteen|seize"
)
_TENS = "twenty|vingt thirty|trente forty|quarante fifty|cinquante sixty|soixante"
_NUMBERS = dict(zip([*range(17), *range(20, 70, 10)], f"{_UNITS} {_TENS}".split(), strict=True))


@dataclass(frozen=True)
class Waiting:
    """The bank question that waits, as this learner was shown it."""

    question: Question
    ticket: str
    theme: str
    revealed: bool = False

    @property
    def choices(self) -> dict[str, str]:
        return self.question.choices(self.ticket)

    @property
    def wants_number(self) -> bool:
        typed = self.question.kind == "short" and readings(self.question.answers[0].text)
        return self.question.kind == "number" or bool(typed)

    def earns_credit(self, text: str) -> bool:
        try:
            return grading.grade(self.question, text, self.ticket).credit > 0
        except grading.Unreadable:
            return False

    def fits(self, text: str) -> bool:
        """Whether `text` can only be an answer: it is right, a choice, a number, or akin."""
        if self.earns_credit(text):
            return True
        if self.choices:
            return grading.names_choices(self.question, text, self.ticket)
        right = self.question.answers[0].text.casefold()
        return bool(readings(text)) or any({right, text.casefold()} <= each for each in _FAMILIES)


@dataclass(frozen=True)
class Core:
    """A message without the words around its answer. `framed` if those announced one."""

    text: str
    framed: bool


def plain_answer(message: str, waiting: Waiting) -> str | None:
    """The answer that the message certainly gives."""
    barest_first = reversed([core.text for core in islice(_peeled(message), _MOST_LAYERS)])
    found = list(filter(None, (_fitting(text, waiting) for text in barest_first)))
    # What was peeled off may have been part of the right answer, such as its quotes.
    return next(filter(waiting.earns_credit, found), found[0] if found else None)


def argued_answer(message: str, waiting: Waiting, *, asks: bool) -> str | None:
    """The answer that opens a longer message, or that concludes one which `asks` nothing."""
    core = core_of(message).text
    if len(corrected := _CORRECTION.split(core)) > 1 and (
        answer := plain_answer(corrected[-1], waiting)
    ):
        return answer
    if _HEDGE.match(core):
        return None
    # The longest opening that fits, since a comma may as well be inside the answer.
    openings = [core[: cut.start()] for cut in islice(_REASON.finditer(core), _MOST_LAYERS)]
    first = next((each for each in reversed(openings) if plain_answer(each, waiting)), core)
    last = first if asks else _CONCLUSION.split(tidy(message))[-1]
    found = {plain_answer(part, waiting) for part in (first, last)} - {None}
    return found.pop() if len(found) == 1 else None


def hesitates(message: str, waiting: Waiting) -> bool:
    """Whether the message only names several answers, as in "B or C?"."""
    parts = re.split(r"(?i),? (?:or|ou) |, ", core_of(message).text, maxsplit=_MOST_LAYERS)
    return bool(_HEDGE.match(message)) and all(plain_answer(part, waiting) for part in parts)


def final_answer(message: str, waiting: Waiting) -> str | None:
    """The number or the choice that ends a statement, as in "my money is on B"."""
    *before, last = core_of(message).text.split()
    if not before or _NO_CLAIM.search(fold(" ".join(before))) or not waiting.fits(last):
        return None
    if before[-1].endswith(",") and waiting.fits(before[-1][:-1]):  # a list, not a conclusion
        return None
    if waiting.choices:  # a lower-case "a" is a word, and a digit may be anything
        return last if last in (*waiting.choices, *waiting.choices.values()) else None
    # "Hot dog" does not say "dog".
    is_stated = waiting.earns_credit(last) and _COPULA.search(fold(" ".join(before)))
    return last if waiting.wants_number or is_stated else None


def core_of(message: str) -> Core:
    return list(_peeled(message))[-1]


def _peeled(message: str) -> Iterator[Core]:
    """The message, then what is left as each layer of words comes off."""
    text, framed = tidy(message), False
    while True:
        yield Core(text, framed)
        if (lead := _LEAD.match(text)) and text[lead.end() :].strip("?!.… "):
            text, framed = text[lead.end() :], framed or bool(lead["frame"])
        elif (bare := text.rstrip("?!.… ")) and bare != text:
            text = bare
        elif tail := _TAIL.search(text):
            text = text[: tail.start()]
        elif quoted := re.fullmatch(r"[\"'`«*]+ ?([^\"'`«»*]+?) ?[\"'`»*]+", text):
            text = quoted[1]
        else:
            return


def spelt_number(word: str) -> str | None:
    """Digits for a small number in folded words."""
    return next((str(n) for n, names in _NUMBERS.items() if re.fullmatch(names, word)), None)


def _fitting(text: str, waiting: Waiting) -> str | None:
    if waiting.fits(text):
        return text
    if (truth := _TRUTHS.get(fold(text))) and waiting.earns_credit(truth):
        return truth
    bare = _ARTICLE.sub("", text, count=1)
    if waiting.choices:
        places = [*zip(waiting.choices, _PLACES, strict=False), ([*waiting.choices][-1], _LAST)]
        for label, place in places:
            if re.fullmatch(f"({place})( one| choice| option| choix| reponse)?", fold(bare)):
                return label
        return bare if waiting.fits(bare) else None
    if not waiting.wants_number:
        return None
    worked = re.fullmatch(r"[-+*/x\d .,()]*= ?(\S+)", text)  # as in "4+16=20"
    return worked[1] if worked and readings(worked[1]) else spelt_number(fold(text))
