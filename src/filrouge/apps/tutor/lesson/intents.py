"""What a learner means by a message, in English or French, with no model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import OSA

from filrouge.apps.tutor.lesson import shape
from filrouge.apps.tutor.lesson.answers import (
    Waiting,
    argued_answer,
    core_of,
    final_answer,
    hesitates,
    plain_answer,
)
from filrouge.apps.tutor.marking import self_grade
from filrouge.apps.tutor.spelling import fold, tidy

Kind = Literal[
    "answer",
    "give_up",
    "show",
    "lapsed",
    "hesitation",
    "why",
    "hint",
    "next",
    "skip",
    "resume",
    "greeting",
    "goodbye",
    "progress",
    "themes",
    "language",
    "level",
    "easier",
    "harder",
    "open_question",
    "question",
    "remark",
]

_DECLARED = re.compile(r"(?:answer|r[ée]ponse) ?: ?(.+)", re.IGNORECASE)
_EXCLAIMS = re.compile(r"(oh,? (no|non|yes|oui)|no,? thanks|non,? merci)\W*$", re.IGNORECASE)
_SHORTHAND = {
    **dict.fromkeys(("k", "kk", "oki", "okey", "dac", "dacc"), "ok"),
    **dict.fromkeys(("slt", "cc", "re", "bjr"), "salut"),
    **dict.fromkeys(("pk", "pkoi", "pq"), "pourquoi"),
    **{"nxt": "next", "ty": "thanks", "plz": "please", "yup": "yep", "nope": "no", "nah": "no"},
}
_OFTEN_MISTYPED = re.findall(
    r"\w+",
    "ok okay thanks merci hello hi hey bonjour salut skip next suivant suivante why pourquoi "
    "continue help hint indice know please explain",
)


@dataclass(frozen=True)
class Intent:
    """`text` is an answer, a language or a subject. `theme` is one to change to."""

    kind: Kind
    text: str = ""
    theme: str = ""
    level: int = 0


def _any(*patterns: str) -> re.Pattern[str]:
    """Whole words of folded text, which has no capitals or accents."""
    return re.compile(rf"(?<![\w-])(?:{'|'.join(patterns)})(?!\w)")


_POLITE = _any(
    r"please|pls|s'il (te|vous) plait|stp|svp|sorry|desolee?|honestly|franchement|really|vraiment",
    r"(thanks|thank you|thx|merci)( a lot| so much| beaucoup| bien)?|ok(ay)?|d'accord|alright",
    r"hm+|uh+|um+|euh+|ah+|oh+|well|bon|ben|bah|alors|so|but|mais|now|then|just|lol|(ha)+h?|mdr",
    r"cool|great|nice|good|super|parfait|perfect|genial|wow|oops|oups|zut|mince|damn|yay",
    r"ugh+|argh+|pf+|wtf|omg|brb|ouch|aie|ouf|yep|awesome|fine|noted|right|exactly|top|nickel",
    r"cheers|gotcha|aha|w?h?oops|dang|phew|meh|mdr+|hang on|tant pis|fair enough|no worries",
    r"(i )?got it|i see|(that )?makes sense|(j'ai )?compris|je vois|understood|interesting",
)
_HELLO = _any(r"(hi|hello|hey|yo)( there| again)?|bonjour|bonsoir|salut|coucou|i'?m back")
_GOOD_DAY = _any(
    "good (morning|afternoon|evening)|back for more|me revoila|c'est (encore )?moi|rebonjour"
)
_CAN = r"((can|could|may|shall) (we|i|you)|let'?s|on( peut)?|je (veux|peux|voudrais)|peux-tu) "
# These are the whole message, once its polite words are gone.
_WHOLE: dict[Kind, re.Pattern[str]] = {
    "why": _any(
        r"(wait |attends )?(why|pourquoi)( not| pas| that| ca| donc| is that| though)?",
        r"how( come)?|comment( ca)?",
        rf"({_CAN}|tu peux |pouvez-vous )?(m')?(explain|expliquer?|expliquez)([- ]moi)?"
        r"( (that|it|this|why|more|again|to me|ca|pourquoi|encore|mieux))*",
        r"i (still )?(don'?t|do not|didn'?t) (understand|get)( it| that| why)?|huh|hein|what|quoi",
        r"(je (ne )?comprends|je n'ai|j'ai) (toujours )?(pas"
        r"|rien)( compris)?( pourquoi)?|tell me more",
    ),
    "skip": _any(
        rf"({_CAN}|i |je )?(skip|pass|passe|passer|saute|sauter)( it| this| that| cette)?"
        r"( one| question)?",
        r"((give me|ask me|donne-moi|pose-moi) )?(another|a different|(une )?autre)"
        r"( one| question)?",
    ),
    "next": _any(
        rf"({_CAN})?(go to |have |passe a |passer a )?(the |la )?"
        r"(next( one| question)?|(question )?suivante?|suite|move on|one more|more|encore)"
    ),
    "resume": _any(
        rf"({_CAN})?(start|begin|go( on| ahead)?|continuer?|resume|carry on|keep going|commencer?)"
        r"( the lesson)?|commencons|continuons|reprenons|on reprend|on y va|allons-y|vas-y|allez",
        r"where (were we|was i|did (we|i) (stop|leave off))|ou en (etions-nous|etais-je)",
        r"(on|j') ?en etai[ts] ou",
        r"c'est parti|(i'?m |je suis )?(ready|prete?)|yes|yeah|yep|sure|oui|ouais|no|non",
        rf"({_CAN})?((quiz|test|ask|teach) me|(interroge|teste|pose)z?-moi)( a| une)?( question)?",
        rf"({_CAN})?(repeat|repeter?|show( me)?|what was|back to)( the| la)?( question)?( again)?",
    ),
    "goodbye": _any(
        r"(good ?)?bye|see you.*|au revoir|a (bientot|demain|plus)|stop|quit|exit|quitter",
        r"i'?m done.*|i (have|need|got) to go|j'arrete.*|je dois (partir|y aller)",
    ),
}
_GIVE_UP = _any(
    r"(i )?(don'?t|do not) (know|remember)|(i )?dunno|idk|(i have |i've )?no (idea|clue)",
    r"i (give up|forgot|forget|can'?t remember)|(i'?m )?not sure|j'abandonne|j'ai oublie|jsp",
    r"(je |j')?(ne )?(m'en |me )(souviens|rappelle) (pas|plus)|je (c|se|sai) pas?|i don'?t no",
    r"(je |j')?(ne )?sais (pas|plus)|chais pas|(je n'en ai |j'en ai )?aucune idee|j'en sais rien",
    r"(tell|give|show) me the (answer|solution)|donne(z)?[- ]moi la (reponse|solution)",
)
_SHOW = _any(
    r"(show|reveal|flip|turn|tell|give)( me)?( it| over| the (answer|card|solution))*",
    r"(montre|affiche|retourne|donne)[rz]?([- ]moi)?( la (reponse|carte|solution))?|voir",
)
_GIVE_UP_PADDING = _any(
    r"what (this|it|that)( \w+){1,2}|ce que ca \w+|(can you |peux-tu |tu peux )?(m')?expl\w+",
    r"i|have|at all|this( one)?|that( one)?|it|the answer|du tout|trop|la reponse|next|suivante?",
)
_WHY_MISSED = _any(
    r"(why|pourquoi)\b.*\b(wrong|incorrect|faux|fausse|answer|reponse|not \w{1,3}$|pas \w{1,3}$)",
    r"(why|pourquoi)( (is|was|it|it's|that|c'est|est-ce|c'etait))* (\d+|\w)$",
    r"^(that'?s|that is|you'?re) wrong$|are you sure|(tu es|t'es|etes-vous|vous etes) sure?",
    r"(expl\w+|what|where|quelle?)\b.*\b(my mistake|mon erreur|wrong|(last|previous) (one|\w+ion))",
    r"expl\w+.* (the answer|la reponse|question (precedente|d'avant))",
)
_HINT = _any(
    r"hints?|a clue|indices?|coup de pouce|help( me)?$|aide([- ]moi)?$|i'?m stuck|je bloque",
    r"(what'?s|what is) the answer|(quelle est|c'est quoi) la (bonne )?reponse",
)
_PROGRESS = _any(
    r"my (current )?(level|progress|score|results|stats)|how am i doing|what level am i",
    r"(mon|ma|mes) (niveau|score|progression|progres|resultats)|ou (j'en suis|en suis-je)",
    r"j'en suis ou|(je suis|suis-je) a quel niveau|quel niveau (je suis|suis-je|ai-je|j'ai)",
    r"what (should|do|must) i (need to |have to )?(review|revise|work on)$|^progress(ion)?$",
    r"(dois-je|je dois) (revoir|reviser)( quoi)?$|a revoir|^(level|niveau|score)$",
)
_THEMES = _any(
    r"(what|which|list|other|quels?|autres?|liste)\b.*\b(themes|topics|subjects|sujets)",
    r"(different|another|other|autre) (theme|topic|subject|sujet)",
)
_OPEN = _any(r"open([- ]ended)? questions?|questions? ouvertes?")
_SUBJECT = re.compile(r"\b(?:on|about|sur) ([^?.!]{1,60})", re.IGNORECASE)
_LANGUAGE = re.compile(
    rf"({_CAN})?((speak|switch|continue|parler?|parlez|passer?|continuer)( to)? )?"
    r"((in|en|au) |a l')?(?:(?P<fr>french|francais)|english|anglais)"
)
_BEGINNER = _any(
    r"beginner|novice|newbie|i'?m (\w+ )?new to|i am (\w+ )?new to|from scratch|know nothing",
    r"never (\w+ )?(done|used|coded|programmed|written|studied)|debutante?|je debute",
    r"jamais (fait|code|programme|utilise)|(n')?y connais rien|(pars|partir) de zero",
)
_NEGATED = _any(
    r"(not|no longer|don'?t|was|pas|plus|j'etais) (\w+ ){0,3}"
    r"(beginner|novice|newbie|new|debutante?|level|niveau)"
)
_EASIER = _any(r"easier|simpler (question|one)s?|too (hard|difficult)|plus faciles?|moins dure?s?")
_TOO_HARD = _any(r"trop (dure?s?|difficiles?|compliquee?s?)|questions? plus simples?")
_HARDER = _any(
    r"harder|too easy|more difficult|plus (dure?s?|difficiles?)|trop (faciles?|simples?)",
    r"(i'?m|i am|je suis) (\w+ ){0,2}(expert|experte|advanced|avancee?|intermedia\w+)",
)
_LEVEL = re.compile(r"\b(?:level|niveau) (\d)\b")
_WISH = _any(
    r"revise|review|practi[cs]e|study|learn|work on|switch|change|quiz|test me|teach me|instead",
    r"let'?s|can we|could we|i want|i'?d like|i would like|(what|how) about|questions|theme|try",
    r"help( me)? (with|in)|brush up|good at|i know|start|begin|m'aider"
    r"|revoir|je connais|commenc\w+",
    r"reviser?|revisons|travailler|apprendre|etudier|pratiquer|passer?|passons|changer|plutot",
    r"je (veux|voudrais|prefere)|j'aimerais|on (peut|fait)|faisons|interroge-moi|m'entrainer",
)
_STUDY = _any(r"revise|practi[cs]e|study|switch to|reviser|etudier|(change|changer de) theme")
_ASKS = _any(
    r"^(what'?s?|why|how|when|where|which|who|can|could|would|should|does|do|did|is|are|tell|give)",
    r"^(que|qu'\w+|quel(le)?s?|quand|qui|combien|comment|est-ce|peux|pouvez|tu peux|dis|donne)",
    r"^(define|describe|show|definis|montre|parle|a quoi)|pourquoi|explain|expliqu\w+",
    r"(c'?est|c|sert a|servent a|veut dire) quoi",
)
_SEEKS_KNOWLEDGE = _any(
    r"what(?! about)|why|how(?! about)|when|explain|difference|example|exemple|expliqu\w+",
    r"quoi|pourquoi|comment|quand|ce qu'\w+|qu'est-ce",
)


def read(
    message: str, waiting: Waiting | None, themes: Sequence[str], *, open_question: bool = False
) -> Intent:
    """A right answer is never taken for anything else, even if it is "why" or "next"."""
    if waiting and waiting.revealed:
        if self_grade(core_of(message).text) is not None:
            return Intent("answer", core_of(message).text)
        intent = read(message, None, themes)
        return Intent("hesitation") if intent.kind in ("remark", "hint") else intent
    answer = waiting and plain_answer(message, waiting)
    if waiting and answer and (waiting.earns_credit(message) or not _EXCLAIMS.match(message)):
        return Intent("answer", answer)
    if waiting and (declared := _DECLARED.fullmatch(tidy(message))):
        argued = not waiting.question.is_card and argued_answer(message, waiting, asks=False)
        return Intent("answer", argued or declared[1])
    folded = fold(message)
    if not folded.strip("? "):
        return Intent("hint")
    words = " ".join(map(_respelt, re.sub(r"[^\w'-]", " ", folded).split()))
    bare = _without(words, _GOOD_DAY, _HELLO, _POLITE)
    if words and not bare:
        return Intent("greeting" if _HELLO.search(words) or _GOOD_DAY.search(words) else "resume")
    if waiting and waiting.question.is_card and _SHOW.fullmatch(bare):
        return Intent("show")
    for kind, pattern in _WHOLE.items():
        if pattern.fullmatch(bare):
            return Intent(kind)
    if _GIVE_UP.search(bare) and not _without(bare, _GIVE_UP, _GIVE_UP_PADDING):
        return Intent("give_up")
    if waiting and hesitates(message, waiting):
        return Intent("hesitation")
    asks = "?" in folded or bool(_ASKS.search(bare))
    if waiting and (answer := argued_answer(message, waiting, asks=bool(_ASKS.search(bare)))):
        return Intent("answer", answer)
    # An answer in a sentence may well hold "easier" or "review".
    in_sentences = open_question or (waiting is not None and shape.wants_sentence(waiting))
    addressed = asks or not in_sentences or shape.PERSONAL.search(words) or len(bare.split()) <= 3
    if (addressed or _LANGUAGE.fullmatch(bare)) and (request := _request(message, bare, themes)):
        return request
    if in_sentences and not asks and not _GIVE_UP.search(bare):
        tries = not waiting or shape.tries_sentence(message, waiting)
        return Intent("answer", message) if tries else Intent("remark")
    if waiting and not _ASKS.search(bare) and (answer := final_answer(message, waiting)):
        return Intent("answer", answer)
    is_question = _ASKS.search(fold(core_of(message).text))
    if waiting and not is_question and (answer := shape.wrong_answer(message, waiting, asks)):
        return Intent("answer", answer)
    return Intent("question" if asks or _GIVE_UP.search(bare) else "remark")


def _without(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = " ".join(pattern.sub("", text).split())
    return text


def _respelt(word: str) -> str:
    """Shorthand in full, and a common word with two letters swapped, or one doubled or not."""
    alike = (
        known
        for known in _OFTEN_MISTYPED
        if set(word) == set(known) and word[0] == known[0] and OSA.distance(word, known) <= 1
    )
    return _SHORTHAND.get(word) or (word if word in _OFTEN_MISTYPED else next(alike, word))


def _request(message: str, bare: str, themes: Sequence[str]) -> Intent | None:
    """What the learner asks of the lesson itself."""
    theme = _theme_in(bare, themes)
    if language := _LANGUAGE.fullmatch(bare):
        return Intent("language", "fr" if language["fr"] else "en")
    if _OPEN.search(bare):
        subject = _SUBJECT.search(message)
        return Intent("open_question", subject[1].strip() if subject else "")
    if _WHY_MISSED.search(bare):
        return Intent("why")
    if _HINT.search(bare):
        return Intent("hint")
    if _THEMES.search(bare):
        return Intent("themes")
    if not _SEEKS_KNOWLEDGE.search(bare):
        if _BEGINNER.search(bare):
            negated = _NEGATED.search(bare)
            return Intent("resume", theme=theme) if negated else Intent("level", "", theme, 1)
        if (level := _LEVEL.search(bare)) and not re.match("is |est-ce", bare):
            return None if _NEGATED.search(bare) else Intent("level", "", theme, int(level[1]))
        doubts = _ASKS.match(bare) and not re.search(r"questions?|ones?|something|we|make", bare)
        if (_EASIER.search(bare) or _TOO_HARD.search(bare)) and not doubts:
            return Intent("resume" if re.search(r"\b(not|pas)\b", bare) else "easier", theme=theme)
        if _HARDER.search(bare) and not doubts:
            return Intent("harder", theme=theme)
        if theme and (_WISH.search(bare) or len(bare.split()) <= len(theme.split()) + 1):
            return Intent("resume", theme=theme)
    if _PROGRESS.search(bare):
        return Intent("progress")
    if _STUDY.search(bare) and not _SEEKS_KNOWLEDGE.search(bare):
        return Intent("themes")
    return None


def _theme_in(bare: str, themes: Sequence[str]) -> str:
    """The last one named, as in "enough Python, let's do SQL", unless that one is turned down."""
    text = re.sub(r"\bvocab(ulaire)?\b", "vocabulary", bare)
    text = re.sub(
        r"\b(instead of|rather than|not|au lieu d[eu]|plutot que|pas)( le| du)? \S+", "", text
    )
    places = {
        found.end(): theme
        for theme in sorted(themes, key=len)
        for found in re.finditer(rf"(?<!\w){re.escape(fold(theme))}(?!\w)", text)
    }
    return places[max(places)] if places else ""
