"""A model's SQL, with the columns that it wrote loosely under their true names."""

import re

from filrouge.apps.data.datasets import Dataset
from filrouge.apps.data.sandbox import RESERVED
from filrouge.kit import texts

ALIAS = re.compile(r'(?i)\bas\s+(\w+|"[^"]*")')
_UNIT = re.compile(r"\s*\([^()]*\)$")
_SQL = RESERVED | {"date", "time", "timestamp", "interval", "text", "range", "first", "last"}
_SQL |= {"year", "quarter", "month", "week", "day", "hour", "minute", "second"}


def without_unit(name: str) -> str:
    return _UNIT.sub("", name)


def with_true_names(sql: str, datasets: list[Dataset]) -> str:
    """`sum(Montant HT)` as `sum("Montant HT")`, and `Quantite` as `"Quantité"`."""
    columns = [name for dataset in datasets for name in dataset.columns]
    taken = {name.lower() for name in columns} | {dataset.table for dataset in datasets} | _SQL
    lowered = sql.lower()
    taken |= set(ALIAS.findall(lowered))
    meant: dict[str, list[str]] = {}
    for name in dict.fromkeys(columns):
        short = without_unit(name)
        plain, is_words = texts.fold(short), re.fullmatch(r"[^\W\d]\w*( \w+)*", short)
        forms = {name.lower(), short.lower(), plain, plain.replace(" ", "_")}
        for written in forms if is_words else ():
            if written in lowered and written.split()[0] not in taken:
                meant.setdefault(written, []).append(name)
    sure = sorted((each for each in meant if len(meant[each]) == 1), key=len, reverse=True)
    if not sure:
        return sql
    names = "|".join(map(re.escape, sure))
    pattern = re.compile(rf"""'[^']*'|"[^"]*"|\b({names})(?!\w|\s*\()""", re.IGNORECASE)

    def mended(found: re.Match[str]) -> str:
        known = meant.get((found[1] or "").lower())
        return f'"{known[0]}"' if known else found[0]

    return pattern.sub(mended, sql)
