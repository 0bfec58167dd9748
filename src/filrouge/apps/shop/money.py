"""Amounts of money: whole cents inside, and decimal strings outside."""

from decimal import Decimal

from filrouge.kit.texts import local_number

MAX_CENTS = 10**13

# What a binary float leaves behind in a spreadsheet or a JSON file, as in 19.900000000000002.
_FLOAT_NOISE = Decimal("0.00001")


def to_cents(amount: Decimal) -> int:
    """Convert without rounding. The `ValueError` completes the sentence "this amount …"."""
    if not amount.is_finite() or amount.copy_abs() >= MAX_CENTS // 100:
        raise ValueError("is too large")
    if amount < 0:
        raise ValueError("is negative")
    cents = round(amount * 100)
    if abs(amount * 100 - cents) > _FLOAT_NOISE:
        raise ValueError("has more than two decimals")
    return cents


def decimal_text(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02d}"


def spoken(amount: str, currency: str, language: str) -> str:
    """A decimal string as a customer reads it."""
    return f"{local_number(amount, language)} {currency}"
