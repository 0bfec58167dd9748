"""Visits written after the assistant. Do not adapt it to them: write new ones if you do."""

from benchmarks.eval.tasks.shop.customer import Visit
from benchmarks.eval.tasks.shop.everyday import CABLE, HEADSET, KEYBOARD, MOUSE

EARBUDS, MONITOR = "ECOU-01", "ECRA-01"
CORK, NANTES = "7 Harbour View, Kinsale, Co. Cork", "14 allée des Tanneurs, 44000 Nantes"

VISITS = [
    Visit("en-held-find", ["Morning! Any chance you stock computer monitors?"], hears="Horizon"),
    Visit("en-held-price", ["what do the Pico earbuds go for these days"], hears="39.90"),
    Visit(
        "en-held-add",
        ["Great shop. Pop three gift cards in for me, would you?"],
        cart={"CART-25": 3},
    ),
    Visit(
        "en-held-add-two",
        ["I'll go for the Atlas keyboard plus a cable"],
        cart={KEYBOARD: 1, CABLE: 1},
    ),
    Visit("en-held-fewer", ["four cables is overkill, let's do two"], {CABLE: 4}, cart={CABLE: 2}),
    Visit(
        "en-held-more",
        ["Could you bump the earbuds up to 3?"],
        {EARBUDS: 1, MOUSE: 1},
        cart={EARBUDS: 3, MOUSE: 1},
    ),
    Visit(
        "en-held-remove",
        ["On second thought, take the monitor off my list"],
        {MONITOR: 1, MOUSE: 1},
        cart={MOUSE: 1},
    ),
    Visit(
        "en-held-order",
        [f"That's everything. Please have it delivered to {CORK}"],
        {HEADSET: 1},
        address=CORK,
    ),
    Visit(
        "en-held-follow",
        ["I ordered a mouse on Monday, has it been dispatched?"],
        bought=[MOUSE],
        hears="pending",
    ),
    Visit(
        "en-held-cancel",
        ["Ordered by mistake, sorry! Please cancel order {order}."],
        bought=[CABLE, MOUSE],
        cancels=CABLE,
    ),
    Visit("en-held-returns", ["If the shirt doesn't fit, can I send it back?"], hears="30 days"),
    Visit(
        "en-held-person",
        ["This bot is useless, put me through to somebody from the shop"],
        ticket=True,
    ),
    Visit("fr-held-cherche", ["Bonsoir, auriez-vous des bougies parfumées ?"], hears="lavande"),
    Visit("fr-held-prix", ["il est à combien l'écran ?"], hears="329,00"),
    Visit("fr-held-ajoute", ["Je vais vous prendre deux paquets de thé noir"], cart={"THE-N": 2}),
    Visit(
        "fr-held-ajoute-deux",
        ["tu peux me mettre un clavier et une souris dans le panier stp"],
        cart={KEYBOARD: 1, MOUSE: 1},
    ),
    Visit("fr-held-moins", ["Oups, trois c'est trop, deux suffiront"], {CABLE: 3}, cart={CABLE: 2}),
    Visit("fr-held-plus", ["Il m'en faudrait 4 en fait"], {EARBUDS: 1}, cart={EARBUDS: 4}),
    Visit(
        "fr-held-retire",
        ["Tout compte fait, retirez-moi les écouteurs"],
        {EARBUDS: 1, CABLE: 1},
        cart={CABLE: 1},
    ),
    Visit(
        "fr-held-commande",
        ["C'est bon pour moi, on peut finaliser ?", NANTES],
        {MOUSE: 2},
        address=NANTES,
    ),
    Visit(
        "fr-held-suivi",
        ["Je n'ai toujours pas reçu mon colis"],
        bought=[HEADSET],
        hears="en attente",
    ),
    Visit(
        "fr-held-annule",
        ["Bonjour, merci d'annuler ma dernière commande"],
        bought=[CABLE, MOUSE],
        cancels=MOUSE,
    ),
    Visit(
        "fr-held-retours", ["J'ai combien de temps pour me faire rembourser ?"], hears="30 jours"
    ),
    Visit(
        "fr-held-personne",
        ["J'aimerais être mis en relation avec quelqu'un de la boutique"],
        ticket=True,
    ),
]
