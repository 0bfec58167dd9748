"""What a message asks for, read with no model and no database."""

import re
from dataclasses import dataclass, replace

from filrouge.apps.shop.assistant import phrases as said
from filrouge.apps.shop.assistant.addresses import split_address
from filrouge.apps.shop.language import plain
from filrouge.apps.shop.pages import topics_in

CART_CHANGES = ("add", "want", "set", "remove")
MOST_CLAUSES = 12

_ORDER_ID = re.compile(r"(?i)\bORD-[\w-]+|#\w*\d\w*|\b[A-Z]{0,3}-?\d{4,}\b")
_SENTENCE = re.compile(r"(?:[^.!?;\n]|(?<=\d)\.(?=\d))+[.!?;]*")
_JOINT = re.compile(r"(?i),(?!\d)|:| [-–—&+] |\b(?:and|then|but|et|puis|mais|ainsi que)\b")
_MASKED = re.compile(
    r"(?i)(?:\b(?:with|by|avec|par|my|ma|mon|card|carte|iban|number|is|est) ?)*\[[^]]+ removed\]"
)
_ODD_NUMBER = re.compile(r"\d[.,/]\d|(?<!\w)-\d")
_OLD_QUANTITY = re.compile(said.OLD_QUANTITY.format("|".join([r"\d+", *said.NUMBERS])))
_DEMONSTRATIVES = ("the", "that", "this", "which")


@dataclass(frozen=True)
class Wish:
    """One thing that a clause asks for.

    "want" is a wish to have so many, "add" to have so many more. A "remark" asks for nothing known.
    """

    kind: str
    clause: str = ""  # in plain words
    words: tuple[str, ...] = ()  # those that may name a product
    quantity: int | None = None
    text: str = ""  # an address, or an order's id
    doubtful: bool = False  # negated, hedged or only asked about
    is_question: bool = False
    is_inherited: bool = False  # it has no verb, and takes that of the clause before


def read(message: str, *, awaits_address: bool = False) -> list[Wish]:
    address, rest = split_address(message, is_awaited=awaits_address)
    lead = plain(rest.split(".")[0] + " " + plain(message))
    if address and said.QUESTION.match(lead) and not said.POLITE.search(lead):
        address, rest = "", message
    wishes: list[Wish] = []
    for sentence in _SENTENCE.findall(rest)[:MOST_CLAUSES]:
        before = None
        for clause in _JOINT.split(sentence)[:MOST_CLAUSES]:
            for wish in _read_clause(clause, before, asks="?" in sentence):
                wishes.append(before := wish)
    if address:
        is_refused = any(wish.kind == "order" and wish.doubtful for wish in wishes)
        is_refused |= bool(re.search(r"\b(?:do not|ne|never)\b", plain(rest)))
        wishes = [wish for wish in wishes if wish.kind != "order" and not _says_nothing(wish)]
        wishes.append(Wish("order", text=address, doubtful=is_refused))
    return wishes[:MOST_CLAUSES]


def _says_nothing(wish: Wish) -> bool:
    """Beside an address, "change the" or "I want it" only leads up to it."""
    takes_it = wish.kind == "add" or re.search(r"\b(?:take|prends)\b", wish.clause)
    return wish.kind != "person" and not takes_it and not wish.words and wish.quantity is None


def _read_clause(written: str, before: Wish | None, *, asks: bool) -> list[Wish]:
    clause = plain(_MASKED.sub("", written))
    if not clause or said.COURTESY.match(clause):
        return []
    is_polite = said.POLITE.search(clause) and not re.match(r"how|what|when|comment|quand", clause)
    opens_question = bool(said.QUESTION.match(clause))
    is_question = (asks or opens_question) and not is_polite
    is_hedged = bool(said.HEDGE.search(clause))
    is_negated = bool(said.NEGATION.search(clause))
    wish = Wish("remark", clause, doubtful=is_hedged or is_negated, is_question=is_question)
    unsure = replace(wish, doubtful=wish.doubtful or is_question)
    order_id = found[0] if (found := _ORDER_ID.search(written)) else ""
    is_of_order = bool(said.AN_ORDER.search(clause) or order_id.upper().startswith(("ORD", "#")))

    if person := said.PERSON.search(clause):
        is_declined = said.NEGATION.search(clause, 0, person.end())
        is_general = re.match(r"when|what|quand|a quelle|if|si", clause)
        return [replace(wish, kind="person", doubtful=bool(is_declined or is_general))]
    if cue := said.CANCEL.search(clause):
        about = _about(unsure, "remove", cue)
        if is_of_order or not about.words:
            return [replace(unsure, kind="cancel", text=order_id, words=about.words)]
        return [about]
    if said.FOLLOW.search(clause) and (is_of_order or not said.ADD.search(clause)):
        return [replace(wish, kind="follow", text=order_id, doubtful=False)]
    if is_of_order and (order_id or said.CANCELLED.search(clause)):
        return [replace(wish, kind="follow", text=order_id, doubtful=False)]
    if is_of_order and said.NO_LONGER.search(clause):
        return [Wish("cancel", "order", text=order_id, doubtful=True)]
    if said.EMPTY.search(clause):
        kept = said.EXCEPT.search(clause)
        return [replace(unsure, kind="empty", words=naming(kept[1]).words if kept else ())]
    if said.CHECK_OUT.search(clause):
        return [replace(unsure, kind="order")]
    for pattern, places in ((said.REPLACE, (2, 1)), (said.INSTEAD, (1, 2))):
        if swap := pattern.search(clause):
            new, old = (_about(replace(unsure, clause=swap[n]), "add") for n in places)
            if new.words and old.words:
                return [new, replace(old, kind="remove")]
    if before and re.fullmatch(r"(?:not|non|pas) \w+", clause) and not naming(clause[4:]).words:
        return []  # "one, not two"
    if _ODD_NUMBER.search(written):
        unsure = replace(unsure, doubtful=True)
    return [_about_products(unsure, before, opens_question and not is_polite)]


def _about_products(wish: Wish, before: Wish | None, opens_question: bool) -> Wish:
    clause = wish.clause
    add, remove, find = (each.search(clause) for each in (said.ADD, said.REMOVE, said.FIND))
    is_command = (add or remove) and not opens_question
    if not is_command and (topics_in(clause) or said.COMPLAINT.search(clause)):
        return _about(replace(wish, doubtful=False), "ask")
    if cue := said.NO_LONGER.search(clause):
        is_unsure = wish.is_question or bool(said.HEDGE.search(clause) or add)
        return _about(replace(wish, doubtful=is_unsure), "remove", cue)
    if remove and not opens_question:
        is_no_more = remove[0] in ("no more", "never mind") and not wish.is_question
        return _about(replace(wish, doubtful=wish.doubtful and not is_no_more), "remove", remove)
    if said.CART.search(clause) and not (about := _about(wish, "cart", find)).words:
        is_bare = about.quantity is None and not (is_command or said.WANT.search(clause))
        if is_bare or opens_question or (find and not is_command):
            return replace(about, doubtful=False)
    if opens_question or (find and not (add and add.start() < find.start())):
        return _about(replace(wish, doubtful=False), "find", find)
    if add:
        return _about(wish, "add", add)
    want, need, change = (each.search(clause) for each in (said.WANT, said.NEED, said.SET))
    if change and (about := _about(wish, "set", change, want, need)).quantity is not None:
        return about
    if want or need:
        about = _about(wish, "add" if said.ALSO.search(clause) else "want", want or need)
        is_vague = not want and about.kind == "want" and not is_counted(about)
        return replace(about, kind="find") if is_vague else about
    about = _about(wish, "find" if wish.is_question else "remark")
    if before and before.kind in (*CART_CHANGES, "find") and about.words:
        is_listed = not re.search(r"\b(?:i|it|is|are|je|il|elle|est|sont|ce est)\b", clause)
        if is_listed:
            doubtful = about.doubtful or before.doubtful
            return replace(about, kind=before.kind, doubtful=doubtful, is_inherited=True)
    opening = re.sub(r"^(?:(?:actually|finalement|non?|en fait|ok|x) )+", "", clause).split()[0]
    is_ordered = opening in ("a", "an", "un", "une") and re.search(r"please|svp|stp", clause)
    if is_ordered or (is_counted(about) and _number(opening) is not None):
        return _about(wish, "want")
    return about


def is_counted(wish: Wish) -> bool:
    """Whether its quantity is a number, and not only the "a" of "a mouse"."""
    return wish.quantity is not None and (
        wish.quantity != 1 or bool(re.search(r"\b(?:1|one|single)\b", wish.clause))
    )


def _number(word: str) -> int | None:
    return int(word) if re.fullmatch("0|[1-9][0-9]{0,2}", word) else said.NUMBERS.get(word)


def _about(wish: Wish, kind: str, *cues: re.Match[str] | None) -> Wish:
    """The wish with its quantity, and the words that are left to name a product."""
    text = _OLD_QUANTITY.sub(lambda old: " " * len(old[0]), wish.clause)
    for cue in filter(None, cues):
        text = text[: cue.start()] + " " * len(cue[0]) + text[cue.end() :]
    text = said.PURPOSE.sub("", text)
    if kind == "find":
        text = said.FIND.sub(" ", text)
    if kind in CART_CHANGES:
        text = (said.REMOVE if kind == "remove" else said.ADD).sub(" ", text)
    tokens = text.split()
    words: list[str] = []
    numbers, has_article = [], False
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        number = _number(token)
        if token == "one" and (before in _DEMONSTRATIVES or (words and before == words[-1])):
            continue  # "the blue one"
        if token in ("a", "an", "un", "une") and after and not words:
            has_article = True
        elif number is not None and after not in said.UNITS:
            is_placed = not words or before in ("x", "to", "a", "by", "quantity", "quantite")
            if is_placed or not token.isdigit() or before in said.FILLERS:
                numbers.append(number)
            else:
                words.append(token)
        elif token not in said.FILLERS:
            words.append(token)
    quantity = numbers[-1] if numbers else 1 if has_article else None
    doubtful = wish.doubtful or (kind in CART_CHANGES and len(set(numbers)) > 1)
    doubtful |= kind in CART_CHANGES and bool(said.STATEMENT.search(text))
    if kind in CART_CHANGES and quantity is None:
        verbs = " ".join(each[0] for each in cues if each)
        is_weak = said.WEAK_CUE.search(verbs) and (kind == "add" or not words)
        doubtful |= bool(
            is_weak or (kind == "want" and not words and not said.PRONOUN.search(text))
        )
    return replace(wish, kind=kind, words=tuple(words), quantity=quantity, doubtful=doubtful)


def naming(text: str) -> Wish:
    """A remark that is only a product's name, as a model or an answer to "which one?" gives."""
    return _about(Wish("remark", plain(text)), "remark")
