"""The buyer's notes and press cuttings, reduced to the passages that a person should read."""

import re
from pathlib import Path

from filrouge.apps.diligence.documents.files import File, refuse_large, saved_on
from filrouge.apps.diligence.facts import Line, one_line
from filrouge.apps.diligence.names import fold
from filrouge.kit.tables import Account, read_text
from filrouge.kit.tables.messages import empty

MAX_PASSAGES = 5
_EXCERPT = 2_000
_ADVERSE = re.compile(
    r"\b(?:fraud\w*|corruption|brib\w+|pots?-de-vin|launder\w+|blanchiment|embezzl\w+"
    r"|detournements?|escroquerie|lawsuits?|sued|litigation|litiges?|proces|convicted|condamn\w+"
    r"|fined|amendes?|sanctioned|sanctionn\w+|indicted|mise? en examen|under investigation"
    r"|perquisitions?|bankrupt\w*|insolven\w+|faillite|liquidation|redressement|unpaid|impaye\w*"
    r"|data breach\w*|ransomware|rancongiciel|cyberatta\w+|fuite de donnees|product recall"
    r"|(?:child|forced) labou?r|travail (?:dissimule|force|des enfants)|scandale?s?|layoffs"
    r"|plan social)\b"
)
_DENIAL = re.compile(r"\b(?:no|not|never|without|aucune?|pas|sans|jamais|ni)\b(?:[ ']+\w+){0,2} $")


class Notes(File):
    """The passages that are kept from one file of notes."""

    excerpt: str
    """The opening, for the model to read."""
    adverse: list[Line]


def read_notes(
    path: Path, encoding: str | None = None, accounts: list[Account] | None = None
) -> Notes:
    """`accounts` receives the account of the reading."""
    refuse_large(path)
    account = Account(path.name, "text", labels={"adverse": ("to review", "à examiner")})
    text = read_text(path, encoding, account)
    if not text.strip():
        raise empty(path.name)
    passages: list[str] = []
    for sentence in re.split(r"(?<=[.!?])\s+|\n\n|\n(?=[-*•#])", text):
        sentence = " ".join(sentence.split()).lstrip("-*•# ")
        plain = fold(sentence)
        for word in _ADVERSE.finditer(plain):
            if not _DENIAL.search(plain[max(word.start() - 60, 0) : word.start()]):
                start = word.start() - 100 if word.start() > 200 else 0
                passages.append("…" * bool(start) + sentence[start:])
                break
        if len(passages) == MAX_PASSAGES:
            break
    excerpt = one_line(text.strip(), _EXCERPT)
    account.rows = sum(bool(line.strip()) for line in text.splitlines())
    account.show(["adverse"], ([passage] for passage in passages))
    if accounts is not None:
        accounts.append(account)
    return Notes(name=path.name, date=saved_on(path), excerpt=excerpt, adverse=passages)
