"""A supplier's accounts as data: each amount, where it came from, and what follows from them."""

from collections.abc import Mapping
from itertools import combinations
from typing import Literal

from pydantic import BaseModel, Field

from filrouge.apps.diligence.documents.files import File
from filrouge.apps.diligence.facts import Fact, Line, fact, warning
from filrouge.apps.diligence.labels import label
from filrouge.kit.tables import Unreadable, parse_number

LARGEST = 10**15
# What the ratios use, and the buyer may correct.
ITEMS = (
    "total_assets", "current_assets", "equity", "retained_earnings", "total_liabilities",
    "current_liabilities", "revenue", "ebit", "net_income",
)  # fmt: skip
TRENDS = ("revenue", "net_income")
RESERVES = (
    "legal_reserve", "statutory_reserves", "regulated_reserves", "reserves", "other_reserves",
    "carried_forward",
)  # fmt: skip
# Between equity and the total, and not always counted among the debts.
BETWEEN = ("other_equity", "provisions", "deferred_income", "translation", "minorities")


class Amount(BaseModel):
    """One figure in euros, with the place and the unit that it was read in."""

    item: str
    value: float
    origin: Literal["read", "derived", "corrected"] = "read"
    line: int | None = None
    sheet: Line = ""
    label: Line = ""
    """The row's own words, its box code, or the accounts of a ledger."""
    column: Line = ""
    unit: int = 1
    earlier: bool = False
    """Whether it is the year before's."""


class BalanceSheet(File):
    """One year's accounts. `items` has the figures of `amounts`, and all that follows from them."""

    year: int | None = None
    items: dict[str, float]
    amounts: list[Amount] = Field(default_factory=list)
    siren: str = ""
    """The company that the file says it is about."""
    doubts: list[Fact] = Field(default_factory=list)
    """What the reader could not settle: gaps, or warnings."""

    @classmethod
    def of(cls, amounts: list[Amount], **fields: object) -> "BalanceSheet":
        every = amounts + _derived({a.item: a for a in amounts if not a.earlier})
        now = {a.item: a.value for a in every if not a.earlier}
        items = {item: now[item] for item in (*ITEMS, "working_capital") if item in now}
        return cls.model_validate({"items": items, "amounts": every, **fields})

    def stated(self) -> list[Amount]:
        """The amounts that were not derived. A sheet stored without any has only its items."""
        amounts = self.amounts or [Amount(item=item, value=v) for item, v in self.items.items()]
        return [amount for amount in amounts if amount.origin != "derived"]

    def shown(self) -> list[Amount]:
        order = (*ITEMS, "working_capital")
        latest = {(a.item, a.earlier): a for a in self.amounts or self.stated() if a.item in order}
        return sorted(latest.values(), key=lambda a: (a.earlier, order.index(a.item)))

    def year_before(self) -> dict[str, float]:
        return {amount.item: amount.value for amount in self.amounts if amount.earlier}

    def problems(self) -> list[Fact]:
        """All that keeps these accounts from being trusted: gaps, and warnings."""
        found = [*self.doubts, *filter(None, [self.imbalance()])]
        if not any(amount.item == "equity" for amount in self.stated()):
            code = "equity_derived" if "equity" in self.items else "no_equity"
            found.append(fact(code, self.name, self.year))
        if self.year is None:
            found.append(warning("undated", self.name, ""))
        return found

    def imbalance(self) -> Fact | None:
        """Why the figures cannot all be right."""
        given = {a.item: a for a in self.stated() if not a.earlier}
        value = {item: amount.value for item, amount in given.items()}
        total = value["total_assets"]
        slack = max(total / 200, 3 * given["total_assets"].unit * (total > 1000))
        sides = [value["total_funding"]] if "total_funding" in value else []
        if "equity" in value and "total_liabilities" in value:
            core = value["equity"] + value["total_liabilities"]
            between = [value[item] for item in BETWEEN if item in value]
            sums = (core + sum(c) for n in range(6) for c in combinations(between, n))
            sides.append(min(sums, key=lambda side: abs(side - total)))
        for side in sides:
            if abs(side - total) > slack:
                return fact("unbalanced", self.name, self.year, amount=total, filed=side)
        debts = self.items.get("total_liabilities", LARGEST)
        for item, most in (
            ("current_assets", total),
            ("equity", total),
            ("current_liabilities", debts),
        ):
            if value.get(item, 0) > most + slack:
                return fact("part_too_large", self.name, self.year, items=item, amount=value[item])
        return None

    def corrected(self, corrections: Mapping[str, str]) -> "BalanceSheet":
        """With the buyer's figures, in euros, for some of `ITEMS`, `earlier_ITEM` or `year`."""
        amounts, year, doubts = self.stated(), self.year, self.doubts
        for name, text in corrections.items():
            item, earlier = name.removeprefix("earlier_"), name.startswith("earlier_")
            if name != "year" and item not in (TRENDS if earlier else ITEMS):
                known = ", ".join([*ITEMS, *(f"earlier_{each}" for each in TRENDS), "year"])
                raise Unreadable(
                    f"{name[:40]!r} is no amount. The amounts are {known}.",
                    f"{name[:40]!r} n’est pas un montant. Les montants sont {known}.",
                )
            number = _typed(name, text)
            if name == "year":
                year = int(number)
                continue
            amounts = [a for a in amounts if (a.item, a.earlier) != (item, earlier)]
            amounts.append(Amount(item=item, value=number, origin="corrected", earlier=earlier))
            doubts = [doubt for doubt in doubts if doubt.values.get("items") != name]
        kept = self.model_dump(include={"name", "date", "siren"})
        return BalanceSheet.of(amounts, year=year, doubts=doubts, **kept)


def _typed(name: str, text: str) -> float:
    number = parse_number(text)
    low, high = {"year": (1900, 2200), "total_assets": (0, LARGEST)}.get(name, (-LARGEST, LARGEST))
    if number is None or not low < number < high:
        raise Unreadable(
            f"{label('en', name)}: {text[:40]!r} cannot be used. Write it as 1234567 or -1234.50.",
            f"{label('fr', name)} : {text[:40]!r} est inutilisable. Écrivez 1234567 ou -1234,50.",
            f"--{name}" if name == "year" else "--amount ITEM=EUROS",
        )
    return float(number)


def _derived(given: Mapping[str, Amount]) -> list[Amount]:
    value = {item: amount.value for item, amount in given.items()}
    found = []

    def derive(item: str, figure: float, *sources: str) -> None:
        lines = dict.fromkeys(str(given[s].line) for s in sources if s in given and given[s].line)
        value[item] = figure = round(figure, 2)
        found.append(Amount(item=item, value=figure, origin="derived", label=", ".join(lines)))

    if "retained_earnings" not in value and (parts := [p for p in RESERVES if p in value]):
        derive("retained_earnings", sum(value[part] for part in parts), *parts)
    if "current_liabilities" not in value and {"long_debts", "total_liabilities"} <= set(value):
        short = value["total_liabilities"] - value["long_debts"]
        derive("current_liabilities", short, "total_liabilities", "long_debts")
    if total := value.get("total_assets"):
        between = [item for item in BETWEEN if item in value]
        if "equity" in value:
            # Provisions are owed too, so the ratios count all that is not equity.
            if between or "total_liabilities" not in value:
                derive("total_liabilities", total - value["equity"], "total_assets", "equity")
        elif "total_liabilities" in value:
            owed = ["total_liabilities", *between]
            derive("equity", total - sum(value[item] for item in owed), "total_assets", *owed)
    if {"current_assets", "current_liabilities"} <= set(value):
        spare = value["current_assets"] - value["current_liabilities"]
        derive("working_capital", spare, "current_assets", "current_liabilities")
    return found
