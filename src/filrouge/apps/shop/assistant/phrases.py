"""How customers say things, in English and French. The patterns match `language.plain` text."""

import re

from filrouge.apps.shop.words import listed


def _any(alternatives: str, *, whole: bool = False) -> re.Pattern[str]:
    pattern = re.sub(r"\s*\n\s*", "", alternatives)
    return re.compile(rf"^(?:(?:{pattern}) ?)+$" if whole else rf"\b(?:{pattern})\b")


_SOMEONE = r"""
    (?:human|person|someone|somebody|agent|staff|manager|advis[oe]r|operator|employee|owner
    |representative|support|customer (?:service|care)|team|humain|personne|quelquun
    |conseill\w+|vendeu\w+|responsable|operat\w+|employe|gerant|service client\w*
    |service apres vente|sav|equipe)
""".strip()
PERSON = _any(rf"""
    (?:speak|talk|chat|contact|reach|call|connect|transfer|through|escalate|get me|give me|want
        |need|would like|prefer|ask|is there|parler|discuter|echanger|joindre|contacter|appeler
        |passe[rz]? moi|me passer|relation|transfer\w+|veux|voudrais|besoin|souhaite|aimerais
        |a il)(?: (?:to|with|me|us|you|for(?= an? )|an?|the|your|of|real|live|actual|member|a
        |avec|en|une?|le|la|votre|au|de|vraie?|etre|membre|parler|talk|speak|help from|please
        |directly|directement)){{0,6}} {_SOMEONE}
    |(?:can|could|have|que) (?:an? |une? )?{_SOMEONE}(?: \w+){{0,3}} (?:help|call|contact
        |get back|aider|rappel\w+|contacte\w*)
    |{_SOMEONE} (?:peut|pourrait)(?: \w+){{0,3}} (?:aider|rappeler|contacter)
    |^(?:a |un |une )?(?:real |live |vraie? )?{_SOMEONE}(?: being)?(?: please| svp| stp| now)?$
    |open a ticket|ouvr\w+ un ticket
""")
COMPLAINT = _any(r"""
    broken|damaged|faulty|defective|stopped working|not work\w*|complain\w*|cracked
    |wrong (?:item|size|colou?r|product)|cassee?s?|abimee?s?|endommagee?s?|defectueu\w+|en panne
    |(?:marche|fonctionne) (?:pas|plus)|reclamation|plainte
""")
SAID_BY_STAFF = _any("say|said|tell me(?! about)|told|promised?|agreed?|dit|promis|convenu|repondu")
CANCEL = _any("cancel|call off|(?<!ai )(?<!\\ba )(?<!ete )(?<!est )(?<!avez )annul(?:e|er|ez)")
CANCELLED = _any("cancell?ed|cancell?ation|annulee?s?|annulation")
AN_ORDER = _any("orders?|purchase|parcel|package|commandes?|achat|colis")
LATEST = _any("last|latest|recent|just|derniere?|viens de")
FOLLOW = _any(r"""
    track\w*|status|suiv\w+|statut|ou en (?:est|sont)|my orders|mes commandes|order history
    |(?:vais je|serai je) (?:etre )?livree?|what (?:did|have) i order\w*
    |(?:where|when|has|have|is|did|news|update|check on|happen\w*|waiting|received?|ou|quand
        |nouvelles?|recu|etat|attends|estceque)(?: \w+){0,4} (?:my|ma|mon
        |mes)(?: \w+)? (?:orders?|parcel|package|delivery|shipment|stuff|commandes?|colis
        |livraison)
    |(?:my|ma|mon) (?:order|parcel|package|commande|colis)(?: \w+){0,4} (?:arriv\w+|shipped|sent
        |late|partie?|expediee?|envoyee?|retard|ou)
""")
CHECK_OUT = _any(r"""
    check ?out|(?:place|confirm|complete|finali[sz]e|finish|submit|validate)(?: \w+)? order
    |(?:order|buy|purchase) (?:it|that|this|them|these|those|everything|all|now|what is in
        |my cart)
    |(?:ready|like|want|go ahead and) (?:to )?(?:order|pay)$
    |^(?:please )?(?:order|buy)(?: please)?$|proceed
    |(?:pass|valid|confirm|finalis|termin)\w+(?: \w+)? (?:commande|panier)|je valide
    |passer a la caisse|(?:je|on) (?:le |la |les )?commande(?: tout| ca| maintenant)?$
    |commande[rz]? (?:le tout|tout|ca)|commande[rz](?: maintenant| svp)?$|^commande$
""")
EMPTY = _any(r"""
    (?:empty|clear|reset|vide[rz]?)(?: \w+){0,2} (?:cart|basket|panier)
    |(?:remove|delete|take) (?:everything|it all)|(?:retir|enlev|supprim)\w+ tout$
    |tout (?:retirer|enlever|supprimer)
""")
CART = _any("cart|basket|panier|total|owe")
MORE_RESULTS = _any(
    "(?:show|see|me|the|more|next|results|page|others|please|voir|la|suite|plus|de|resultats|svp)",
    whole=True,
)

NO_LONGER = _any(r"""
    (?:do not|no longer) (?:really )?(?:want|need)(?! to)
    |(?:ne )?(?:\w+ )?(?:veux|voulons) (?:plus|pas)(?! (?:annuler|commander|parler))
    |(?:ne ai )?(?:plus|pas) besoin
""")
REMOVE = _any(r"""
    remove|delete|drop|ditch|bin(?= the)|scrap|scratch|lose|forget(?: about)?|get rid of
    |never mind|take(?= (?:\w+ ){0,5}(?:out|off|away)\b)|less|fewer
    |(?:reduce|decrease|lower)(?=.* by )|no more|retire[rsz]?|enleve[rsz]?|supprime[rsz]?
    |ote[rz]?|vire[rz]?|oublie[rz]?|laisse[rz]? tomber|(?:de|en) moins
""")
ADD = _any(r"""
    add|(?:throw|toss|pop|chuck|stick|include)|another|more|extra|additional
    |(?:increase|raise)(?=.* by )|r?ajoute[rsz]?|ajout|encore|(?:de|en) plus|supplementaires?
    |une? (?:autre|deuxieme|seconde?)|a second
""")
SET = _any(r"""
    make|change|set(?= .*\bto\b)|update|reduce|increase|decrease|lower|raise|bump|keep|only|just
    |instead|rather|enough|should be|meant|quantity|in total|changer?|changez|modifie[rz]?
    |passe[rz]?|redui\w+|augmente[rz]?|baisse[rz]?|ramene[rz]?|monte[rz]?|garde[rz]?|seule?s?
    |seulement|juste|plutot|suffi\w+|quantite|en tout|au total|que(?= une?\b| deux| trois| \d)
""")
WANT = _any(r"""
    want|would (?:like|love)|take|(?:will|rather|(?:can|could|may) (?:i|we)(?: please)?) have
    |buy|purchase|order|put|(?:i|we) (?:get|grab)|(?:get|give|send) (?:me|us)|grab
    |go (?:with|for)|veux|voudrais|aimerais|souhaite(?:rais)?|desire|prends?|prendrai|prendre
    |achete[rz]?|commande[rz]?|mets?|mettez|mettre|donne[rz]? moi|(?:je|puis je) avoir|ce sera
""")
NEED = _any("need|faut|faudrait|besoin")
ALSO = _any("also|too|as well|aussi|egalement")
FIND = _any(r"""
    look(?:ing)? (?:for|at)|search\w*|find|show|see|browse|list|know|information|info|details
    |(?:do )?you (?:have|sell|carry|stock|got|offer)|got any|tell me|more about|compare
    |recommend|how much|price|cost|in stock|available|interested|catalog(?:ue)?|cherche
    |recherche|trouve[rz]?|montre[rz]?|voir|savoir|avez vous|vous avez|as tu|vendez|proposez
    |auriez|combien|prix|coute\w*|en stock|dispo\w*|infos
""")
REPLACE = re.compile(
    r"\b(?:replace|swap|switch|exchange|remplace[rz]?|echange[rz]?) (.+?) "
    r"(?:with|for|by|to|par|contre) (.+)"
)
INSTEAD = re.compile(r"(.+) (?:instead of|rather than|a la place d[eu]s?|au lieu d[eu]s?) (.+)")
EXCEPT = re.compile(r"\b(?:except|apart from|sauf|a part) (.+)")
# Alone, these also end a conversation or ask for more results.
WEAK_CUE = _any(
    "more|extra|additional|encore|plus|less|fewer|moins|forget|never mind|oublie\\w*|tomber"
)
STATEMENT = _any("(?:is|are|was|were|est|sont|etait)(?! (?:enough|fine|all|assez|tout))")
PRONOUN = _any("it|that|this|them|these|those|one|le|la|les|ca|en|celui|celle")
OLD_QUANTITY = r"\b(?:instead of|rather than|au lieu de|plutot que|from|de(?= \w+ a )) (?:{})\b"

NEGATION = _any("not|never|no(?= \\w)|without|ne(?!.* que\\b)|pas|jamais|aucune?")
HEDGE = _any(r"""
    if|unless|maybe|perhaps|might|later|tomorrow|wait|thinking|wonder\w*|whether|except|or
    |already|yesterday|few|several|half|kidding|joking|si|sauf|peut etre|plus tard|demain
    |attends|hesite|ou|deja|hier|quelques|plusieurs|demi|blague|plaisante
""")
QUESTION = re.compile(
    r"(?:(?:and|so|but|et|mais|alors|hi|hello|bonjour) )?"
    r"(?:what|which|when|where|why|how|who|is|are|does|do(?! not)|did|has|have you|will"
    r"|should|can|could|may|quoi|quel\w*|quand|ou|pourquoi|comment|combien|qui|que"
    r"|estceque|est|y a|puis je|peut on|\w+ez vous|\w+ (?:il|elle|ils|elles|tu))\b"
)
POLITE = _any(r"""
    (?:can|could|would|will) (?:you|u)
    |(?:can|could|may) (?:i|we) (?:please )?(?:have|get|order|buy|add|take|speak|talk|chat
        |remove|change|make|check ?out|place)
    |(?:peux|pourrais) tu|(?:pouvez|pourriez) vous|tu (?:peux|pourrais)|vous (?:pouvez|pourriez)
    |(?:puis je|je peux|pourrais je) (?:avoir|commander|parler|ajouter|prendre)
""")
PURPOSE = re.compile(
    r"\b(?:(?:for|pour) (?:my|our|a|an|work|home|mon|ma|mes|un|une|offrir|le (?:travail|bureau))"
    r"|because|since|as i|so that|parce que)\b.*"
)
_COURTESY = "please|thanks|thank you|merci|svp|stp"
YES = _any(
    rf"""
    yes|yeah|yep|yup|sure|ok|okay|go ahead|do it|do|confirm|i confirm|i approve|correct
    |that is right|oui|ouais|de accord|volontiers|bien sur|vas y|allez y|je veux bien
    |je confirme|ce est ca|{_COURTESY}
""",
    whole=True,
)
NO = _any(f"no|nope|nah|not now|never mind|non|pas maintenant|{_COURTESY}", whole=True)
COURTESY = _any(
    rf"""
    hello|hi|hey|there|good (?:morning|afternoon|evening)|bye|goodbye|great|perfect|a lot
    |so much|take care|encore|very much|how are you|who are you|what can you do|help|bonjour
    |bonsoir|salut|coucou|au revoir|super|parfait|beaucoup|bonne (?:journee|soiree)|ca va
    |comment allez vous|qui es tu|aide|{_COURTESY}
""",
    whole=True,
)

_COUNTED = (
    "zero one two three four five six seven eight nine ten eleven twelve",
    "zero un deux trois quatre cinq six sept huit neuf dix onze douze",
)
NUMBERS = {word: n for words in _COUNTED for n, word in enumerate(words.split())}
NUMBERS |= {"une": 1, "single": 1, "couple": 2, "dozen": 12, "douzaine": 12, "fifteen": 15}
NUMBERS |= {"quinze": 15, "twenty": 20, "vingt": 20, "fifty": 50, "hundred": 100, "cent": 100}
UNITS = listed(
    """m cm mm inch inches pouce pouces g kg ml cl l oz lb gb go tb w k pack piece pieces"""
)
RANKS = {"first": 0, "premier": 0, "premiere": 0, "second": 1, "seconde": 1, "deuxieme": 1}
RANKS |= {"third": 2, "troisieme": 2, "last": -1, "latest": -1, "dernier": -1, "derniere": -1}
# Words that name no product.
FILLERS = listed(
    """a an the i we me my us our you u your it its that this these those them they of to in into
    on from for with at by up down out off away and is are am be was do does can could
    would will may let lets has please pls plz kindly thanks thank hi hello hey ok okay yes
    yeah no oh oops sorry well so now then actually really also too as all any some
    anymore longer after again back cart basket bag order ones unit units item items
    product products pair pairs new like go ahead gonna wanna going just only want need
    have got get there what which how many much about kind kinds sort x quantity number
    instead rather fine great good nice perfect cool sounds more total both sell left
    still buy purchase take put give grab commander acheter prendre mettre avoir le la les
    de du des au aux en je me moi mon ma mes nous on tu te vous votre vos il elle ils y ce
    ca cet cette ces cela celui celle ceux ci dans sur pour avec par et est sont ai as
    avez ne que qui quoi quel quelle quels quelles estceque peux peut pouvez pourriez
    pourrais puis vais veux voudrais aimerais souhaite faut svp stp merci bonjour bonsoir
    salut oui non bon bien alors donc finalement fait aussi egalement tout tous toutes
    panier commande exemplaire exemplaires unite unites article articles produit produits
    paire paires nouveau nouvelle nouvel juste seul seule seulement plutot quantite nombre
    pardon desole desolee comme reste encore maintenant suis mets mettez"""
)
