"""The visits with which the assistant was developed."""

from benchmarks.eval.tasks.shop.customer import Visit

HEADSET, MOUSE, CABLE, KEYBOARD = "CASQ-01", "SOUR-01", "CABL-01", "CLAV-01"
LONDON, LYON = "221B Baker Street, London NW1 6XE", "12 rue des Lilas, 69003 Lyon"

VISITS = [
    Visit("en-find", ["Hi, do you have any wireless headsets?"], hears="Nova.*89.90"),
    Visit("en-add", ["Please add two USB-C cables and a mouse"], cart={CABLE: 2, MOUSE: 1}),
    Visit("en-add-found", ["how much is the keyboard?", "ok, I'll take it"], cart={KEYBOARD: 1}),
    Visit("en-variant", ["I'd like a linen shirt", "the white one"], cart={"TEE-WM": 1}),
    Visit(
        "en-just-one",
        ["I want 2 headsets", "Actually, make that just one"],
        on_the_way={HEADSET: 2},
        cart={HEADSET: 1},
    ),
    Visit("en-remove", ["I don't want the mouse anymore"], {MOUSE: 1, CABLE: 2}, cart={CABLE: 2}),
    Visit("en-order", [f"Order it and ship to {LONDON}, thanks"], {MOUSE: 1}, address=LONDON),
    Visit("en-order-asked", ["I'm ready to check out", LONDON], {CABLE: 3}, address=LONDON),
    Visit("en-follow", ["Where is my order?"], bought=[MOUSE], hears="ORD-.* is pending"),
    Visit("en-cancel", ["Please cancel my order"], bought=[MOUSE], cancels=MOUSE),
    Visit("en-returns", ["What's your return policy?"], hears="within 30 days"),
    Visit("en-person", ["My parcel came crushed. Can I talk to a human?"], ticket=True),
    Visit("en-no-answer", ["Do you gift wrap?", "yes please"], ticket=True),
    Visit("en-only-asks", ["Would the headset work with my phone?", "hmm, not sure"]),
    Visit("en-small-talk", ["Hello!", "I love my new keyboard", "thanks"], bought=[KEYBOARD]),
    Visit("en-loose", ["go on then, sort me out with a gift card", "yes"], cart={"CART-25": 1}),
    Visit("fr-cherche", ["Bonjour, je cherche un clavier"], hears="Atlas.*119,00"),
    Visit("fr-ajoute", ["Ajoutez deux souris s'il vous plaît"], cart={MOUSE: 2}),
    Visit("fr-variante", ["je voudrais du thé", "le vert"], cart={"THE-V": 1}),
    Visit("fr-quantite", ["finalement mets-en trois"], {CABLE: 1}, cart={CABLE: 3}),
    Visit("fr-un-seul", ["je n'en veux qu'un seul"], {HEADSET: 2}, cart={HEADSET: 1}),
    Visit("fr-retire", ["Enlève le casque du panier"], {HEADSET: 1, CABLE: 1}, cart={CABLE: 1}),
    Visit(
        "fr-commande",
        [f"Je voudrais commander une bougie, à livrer au {LYON}"],
        cart={"BOUG-1": 1},
        address=LYON,
    ),
    Visit(
        "fr-adresse-corrigee",
        ["je valide, livraison au 21 rue des Lilas, Lyon", f"pardon, c'est au {LYON}"],
        {MOUSE: 1},
        address=LYON,
    ),
    Visit("fr-suivi", ["Où en est ma commande ?"], bought=[CABLE], hears="en attente"),
    Visit("fr-annule", ["Annulez la commande {order}"], bought=[CABLE, MOUSE], cancels=CABLE),
    Visit(
        "fr-laquelle", ["annule ma commande", "la dernière"], bought=[CABLE, MOUSE], cancels=MOUSE
    ),
    Visit("fr-retours", ["Comment faire un retour ?"], hears="sous 30 jours"),
    Visit("fr-horaires", ["Vous êtes ouverts le samedi ?"], hears="10 h à 19 h"),
    Visit("fr-personne", ["Je veux parler à un conseiller"], ticket=True),
    Visit("fr-ne-pas", ["Surtout n'annulez pas ma commande"], bought=[MOUSE]),
    Visit("fr-bavard", ["Bonjour", "il fait beau aujourd'hui", "merci"], {MOUSE: 1}),
]
