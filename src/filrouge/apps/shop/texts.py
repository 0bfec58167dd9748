"""What the shop says in its own words. A refusal's code is the name of its text."""

from typing import Any

from filrouge.apps.shop.money import spoken
from filrouge.kit.texts import Texts

TEXTS = Texts(
    # Refusals
    unknown_product=("No product has the SKU {sku}.", "Aucun produit n'a la référence {sku}."),
    withdrawn=("{name} is no longer on sale.", "{name} n'est plus en vente."),
    bad_quantity=(
        "The quantity must be a whole number, 1 or more.",
        "La quantité doit être un nombre entier, au moins 1.",
    ),
    bad_text=(
        "The {name} must be text of at most {most} characters.",
        "Le champ {name} doit être un texte de {most} caractères au plus.",
    ),
    too_many=(
        "A cart takes at most {most} × {name}.",
        "Un panier accepte au plus {most} × {name}.",
    ),
    out_of_stock=(
        "Not enough stock for {name}: {stock} left.",
        "Stock insuffisant pour {name} : il en reste {stock}.",
    ),
    cart_full=(
        "A cart takes at most {most} different items.",
        "Un panier accepte au plus {most} articles différents.",
    ),
    not_in_cart=("{name} is not in the cart.", "{name} n'est pas dans le panier."),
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
    price_moved=(
        "{name} now costs {price}, and not {was} as in the summary. Nothing was ordered: review "
        "the order again.",
        "{name} coûte maintenant {price}, et non {was} comme dans le récapitulatif. Rien n'a été "
        "commandé : vérifiez de nouveau la commande.",
    ),
    not_approved=(
        "Not approved, so nothing was ordered. The cart is kept.",
        "Sans votre accord, rien n'a été commandé. Le panier est conservé.",
    ),
    approval_void=(
        "The cart or the address has changed since that summary, so nothing was ordered.",
        "Le panier ou l'adresse a changé depuis ce récapitulatif : rien n'a été commandé.",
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
    blank_reason=(
        "Say in a few words what you need help with.",
        "Dites en quelques mots de quoi vous avez besoin.",
    ),
    ticket_closed=("Ticket {ticket_id} is closed.", "Le ticket {ticket_id} est fermé."),
    conversation_gone=(
        "The customer has deleted this conversation, so no reply can reach them there.",
        "Le client a supprimé cette conversation : aucune réponse ne peut l'y atteindre.",
    ),
    stock_moved=(
        "The stock of {name} has just changed, to {stock}. Check it and enter yours again.",
        "Le stock de {name} vient de passer à {stock}. Vérifiez-le, puis ressaisissez le vôtre.",
    ),
    bad_page=(
        "A page needs a name of 1 to {name} characters, and a text of 1 to {most}.",
        "Une page a un nom de 1 à {name} caractères, et un texte de 1 à {most}.",
    ),
    too_many_pages=("A shop has {most} pages at most.", "Une boutique a {most} pages au plus."),
    unknown_page=("No page is named {name}.", "Aucune page ne s'appelle {name}."),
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
    added=("{name}: {quantity} in the cart.", "{name} : {quantity} dans le panier."),
    removed=("{name} is out of the cart.", "{name} n'est plus dans le panier."),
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
    no_address=(
        "Warning: this order has no delivery address.",
        "Attention : cette commande n'a pas d'adresse de livraison.",
    ),
    removed_card=(
        "A card number was removed from what you wrote, and was not kept.",
        "Un numéro de carte a été retiré de votre texte, et n'a pas été conservé.",
    ),
    removed_iban=(
        "An IBAN was removed from what you wrote, and was not kept.",
        "Un IBAN a été retiré de votre texte, et n'a pas été conservé.",
    ),
    removed_code=(
        "A card's security code was removed from what you wrote, and was not kept.",
        "Un cryptogramme a été retiré de votre texte, et n'a pas été conservé.",
    ),
    # Results
    found=("{count} products match:", "{count} produits correspondent :"),
    nothing_found=("I found nothing for “{query}”.", "Je n'ai rien trouvé pour « {query} »."),
    there_is_more=("Say “more” to see the next ones.", "Dites « la suite » pour voir le reste."),
    available=("available", "disponible"),
    in_stock=("{stock} in stock", "{stock} en stock"),
    sold_out=("sold out", "épuisé"),
    no_orders=("You have no orders.", "Vous n'avez aucune commande."),
    order_is=("Order {order_id} is {status}.", "La commande {order_id} est {status}."),
    tracking=("Tracking number: {number}", "Numéro de suivi : {number}"),
    page_says=("The shop's page “{title}” says:\n{text}", "La page « {title} » indique :\n{text}"),
    pages_say_nothing=(
        "The shop's pages say nothing about that. Shall I ask a person?",
        "Les pages de la boutique n'en disent rien. Voulez-vous que je demande à une personne ?",
    ),
    pages_say_no_more=(
        "If that does not answer your question, shall I ask a person?",
        "Si cela ne répond pas à votre question, voulez-vous que je demande à une personne ?",
    ),
    staff_said=("{name} wrote: “{text}”", "{name} a écrit : « {text} »"),
    # The assistant's questions
    shall_add_to_cart=(
        "Shall I add {quantity} × {name} to your cart?",
        "Voulez-vous que j'ajoute {quantity} × {name} au panier ?",
    ),
    shall_set_quantity=(
        "Shall I make it {quantity} × {name} in your cart?",
        "Voulez-vous {quantity} × {name} en tout dans le panier ?",
    ),
    shall_remove_from_cart=(
        "Shall I take {quantity} × {name} out of your cart?",
        "Voulez-vous que je retire {quantity} × {name} du panier ?",
    ),
    shall_empty=("Shall I empty your cart?", "Voulez-vous que je vide le panier ?"),
    shall_order=(
        "Shall I draw up the order, for delivery to {address}?",
        "Voulez-vous que je prépare la commande, à livrer à cette adresse : {address} ?",
    ),
    shall_cancel=(
        "Shall I cancel the whole of order {order}? That is final.",
        "Voulez-vous que j'annule toute la commande {order} ? C'est définitif.",
    ),
    shall_escalate=("Shall I ask a person?", "Voulez-vous que je demande à une personne ?"),
    which_one=("Which one do you mean?{names}", "De quel article s'agit-il ?{names}"),
    which_product=("Which product do you mean?", "De quel produit s'agit-il ?"),
    which_order=(
        "Which order shall I cancel?{orders}",
        "Quelle commande dois-je annuler ?{orders}",
    ),
    where_to=("To what address shall it be delivered?", "À quelle adresse faut-il livrer ?"),
    nothing_to_cancel=("You have no order to cancel.", "Vous n'avez pas de commande à annuler."),
    as_you_wish=("I have changed nothing.", "Je n'ai rien changé."),
    rest_not_done=(
        "I stopped there, and did not do the rest of what you asked.",
        "Je me suis arrêté là, sans faire le reste de votre demande.",
    ),
    what_i_do=(
        "I can find products, fill your cart, place, follow or cancel an order, or ask a person. "
        "What would you like?",
        "Je peux chercher un produit, remplir votre panier, passer, suivre ou annuler une "
        "commande, ou appeler une personne. Que souhaitez-vous ?",
    ),
    no_model=(
        "No model is configured, so I only understand plain requests.",
        "Aucun modèle n'est configuré : je ne comprends que les demandes simples.",
    ),
)
# A refusal that knows the product's name has more to say.
_BY_NAME = {"unknown_product": "withdrawn", "price_changed": "price_moved"}


def tell(language: str, key: str, /, **facts: Any) -> str:
    """A text, with amounts and statuses as that language writes them."""
    for name in facts.keys() & {"total", "ceiling", "price", "was"}:
        facts[name] = spoken(facts[name], facts["currency"], language)
    if "status" in facts:
        facts["status"] = TEXTS(language, facts["status"])
    return TEXTS(language, _BY_NAME.get(key, key) if "name" in facts else key, **facts)


def removals(language: str, kinds: list[str]) -> list[str]:
    """What the customer is told of the payment details that were masked."""
    return [TEXTS(language, f"removed_{kind}") for kind in kinds]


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
