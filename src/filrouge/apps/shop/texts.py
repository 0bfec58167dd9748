"""What the shop says in its own words. A refusal's code is the name of its text."""

from typing import Any

from filrouge.apps.shop.money import spoken
from filrouge.kit.texts import Texts

TEXTS = Texts(
    # Refusals
    unknown_product=("No product has the SKU {sku}.", "Aucun produit n'a la référence {sku}."),
    bad_quantity=(
        "The quantity must be a whole number, 1 or more.",
        "La quantité doit être un nombre entier, au moins 1.",
    ),
    bad_text=(
        "The {name} must be text of at most {most} characters.",
        "Le champ {name} doit être un texte de {most} caractères au plus.",
    ),
    too_many=(
        "A cart takes at most {most} of {sku}.",
        "Un panier accepte au plus {most} × {sku}.",
    ),
    out_of_stock=(
        "Not enough stock for {sku}: {stock} left.",
        "Stock insuffisant pour {sku} : il en reste {stock}.",
    ),
    cart_full=(
        "A cart takes at most {most} different items.",
        "Un panier accepte au plus {most} articles différents.",
    ),
    not_in_cart=("{sku} is not in the cart.", "{sku} n'est pas dans le panier."),
    empty_cart=("The cart is empty.", "Le panier est vide."),
    above_ceiling=(
        "This order comes to {total}. Above {ceiling}, a person takes over: ticket {ticket_id}. "
        "Nothing was ordered.",
        "Cette commande atteint {total}. Au-delà de {ceiling}, une personne prend le relais : "
        "ticket {ticket_id}. Rien n'a été commandé.",
    ),
    not_prepared=(
        "No order is prepared, or the cart has changed since. Prepare the order first.",
        "Aucune commande n'est préparée, ou le panier a changé. Préparez d'abord la commande.",
    ),
    price_changed=(
        "A price or an item has changed since the summary. Nothing was ordered: prepare it again.",
        "Un prix ou un article a changé depuis le récapitulatif. Rien n'a été commandé : "
        "préparez de nouveau la commande.",
    ),
    not_approved=(
        "Not approved, so nothing was ordered. The cart is kept.",
        "Sans votre accord, rien n'a été commandé. Le panier est conservé.",
    ),
    approval_void=(
        "The cart has changed since that summary, so nothing was ordered.",
        "Le panier a changé depuis ce récapitulatif : rien n'a été commandé.",
    ),
    unknown_order=("No order {order_id} was found.", "La commande {order_id} est introuvable."),
    not_pending=(
        "Order {order_id} is {status}. Only a pending order can be cancelled.",
        "La commande {order_id} est {status}. Seule une commande en attente peut être annulée.",
    ),
    stays_cancelled=(
        "Order {order_id} is cancelled, which is final.",
        "La commande {order_id} est annulée, définitivement.",
    ),
    unknown_ticket=("No ticket {ticket_id} was found.", "Le ticket {ticket_id} est introuvable."),
    unavailable=(
        "The shop's database is not answering. Try again in a moment.",
        "La base de la boutique ne répond pas. Réessayez dans un instant.",
    ),
    # Statuses
    pending=("pending", "en attente"),
    processed=("being prepared", "en préparation"),
    shipped=("shipped", "expédiée"),
    delivered=("delivered", "livrée"),
    cancelled=("cancelled", "annulée"),
    # Outcomes
    added=("{sku}: {quantity} in the cart.", "{sku} : {quantity} dans le panier."),
    removed=("{sku} is out of the cart.", "{sku} est retiré du panier."),
    total=("Total: {total}", "Total : {total}"),
    deliver_to=("Deliver to: {address}", "Livraison : {address}"),
    no_payment=("No payment is taken here.", "Aucun paiement n'est prélevé ici."),
    placed=(
        "Order {order_id} is placed, for {total}. No payment was taken.",
        "La commande {order_id} est enregistrée, pour {total}. Aucun paiement n'a été prélevé.",
    ),
    already_placed=(
        "Order {order_id} had already been placed, so its items left the cart.",
        "La commande {order_id} était déjà enregistrée : ses articles ont quitté le panier.",
    ),
    order_cancelled=("Order {order_id} is cancelled.", "La commande {order_id} est annulée."),
    escalated=(
        "A person will take over: ticket {ticket_id}.",
        "Une personne va prendre le relais : ticket {ticket_id}.",
    ),
    ceiling_reason=(
        "An order of {total}, above the ceiling of {ceiling}. {address}",
        "Une commande de {total}, au-delà du plafond de {ceiling}. {address}",
    ),
    no_model=(
        "No model is configured, so I only follow commands: search, add, cart, order.",
        "Aucun modèle n'est configuré : je ne suis que les commandes (search, add, cart, order).",
    ),
)


def tell(language: str, key: str, /, **facts: Any) -> str:
    """A text, with amounts and statuses as that language writes them."""
    for name in facts.keys() & {"total", "ceiling"}:
        facts[name] = spoken(facts[name], facts["currency"], language)
    if "status" in facts:
        facts["status"] = TEXTS(language, facts["status"])
    return TEXTS(language, key, **facts)


def describe(language: str, summary: dict[str, Any]) -> list[str]:
    """The lines and total of a cart, a summary or an order."""
    currency = summary["currency"]
    lines = [
        f"{line['quantity']} × {line['name']} ({line['sku']}), "
        f"{spoken(line['price'], currency, language)} = {spoken(line['total'], currency, language)}"
        for line in summary["lines"]
    ]
    lines.append(tell(language, "total", **summary))
    if summary.get("address"):
        lines.append(tell(language, "deliver_to", address=summary["address"]))
    return lines
