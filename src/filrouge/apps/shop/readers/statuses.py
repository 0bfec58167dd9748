"""Other shops' words for an order's status."""

from filrouge.apps.shop.rules import STATUSES
from filrouge.kit.tables import fold

_ALSO = {
    "pending": "en attente, unfulfilled, on hold, pending payment",
    # tau-bench no longer lets a customer cancel an order whose items were modified.
    "processed": "processing, en cours, en préparation, traitée, partial, pending (item modified)",
    "shipped": "expédiée, expédié, envoyée, fulfilled, completed, terminée",
    "delivered": "livrée, livré, exchange requested, return requested",
    "cancelled": "canceled, annulée, annulé, refunded, remboursée, remboursé, voided, restocked",
}
_STATUS = {
    fold(word): status for status in STATUSES for word in [status, *_ALSO[status].split(",")]
}


def status_named(word: str) -> str:
    if fold(word) not in _STATUS:
        raise ValueError(f"is not one of {', '.join(STATUSES)}")
    return _STATUS[fold(word)]
