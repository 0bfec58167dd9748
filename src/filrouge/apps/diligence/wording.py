"""Each fact as a sentence, in English and in French."""

from filrouge.apps.diligence.facts import Fact
from filrouge.apps.diligence.labels import label
from filrouge.kit.texts import Texts, local_number

FACTS = Texts(
    # What could not be checked
    source_down=(
        "{service} gave no usable answer ({reason}).",
        "{service} : aucune réponse exploitable ({reason}).",
    ),
    failed=("The research failed ({error}).", "La recherche a échoué ({error})."),
    nothing_found=("The research gave no fact.", "La recherche n’a donné aucun fait."),
    state_unknown=(
        "The register does not say whether the company is active.",
        "Le registre ne dit pas si l’entreprise est active.",
    ),
    establishment_unknown=(
        "The register does not describe establishment {siret}.",
        "Le registre ne décrit pas l’établissement {siret}.",
    ),
    no_accounts=(
        "The register has no figures, and no usable balance sheet was given.",
        "Le registre n’a aucun chiffre, et aucun bilan exploitable n’a été fourni.",
    ),
    stale_accounts=(
        "The latest figures are for {year}: too old to rely on.",
        "Les derniers chiffres datent de {year} : trop anciens pour s’y fier.",
    ),
    no_siren=(
        "Without a SIREN, BODACC could not be searched.",
        "Sans SIREN, le BODACC n’a pas pu être consulté.",
    ),
    no_lists=("No sanctions list was given.", "Aucune liste de sanctions n’a été fournie."),
    no_name=(
        "The register gave no name to screen against the sanctions lists.",
        "Le registre n’a donné aucun nom à comparer aux listes de sanctions.",
    ),
    item_unanswered=("Checklist item unanswered: “{item}”.", "Point sans réponse : « {item} »."),
    # Registry
    not_found=(
        "{number} is not in the open register: it does not exist, or is withheld from the public.",
        "{number} est absent du registre ouvert : il n’existe pas, ou n’est pas diffusible.",
    ),
    active=("The company is active.", "L’entreprise est active."),
    closed=("The company closed on {day}.", "L’entreprise a cessé son activité le {day}."),
    no_establishment=("No establishment is open.", "Aucun établissement n’est ouvert."),
    created=("Created on {day}.", "Créée le {day}."),
    young=("Created on {day}, under two years ago.", "Créée le {day}, il y a moins de deux ans."),
    head_office=("Head office: {address}.", "Siège : {address}."),
    activity=("Activity code (NAF): {naf}.", "Code d’activité (NAF) : {naf}."),
    establishment_open=("Establishment {siret} is open.", "L’établissement {siret} est ouvert."),
    establishment_closed=("Establishment {siret} is closed.", "L’établissement {siret} est fermé."),
    # Finances
    revenue=("Revenue in {year}: {amount}.", "Chiffre d’affaires {year} : {amount}."),
    revenue_unknown=("Revenue in {year} is unknown.", "Le chiffre d’affaires {year} est inconnu."),
    profit=("Net profit in {year}: {amount}.", "Bénéfice net {year} : {amount}."),
    loss=("Net loss in {year}: {amount}.", "Perte nette {year} : {amount}."),
    result_unknown=("The net result for {year} is unknown.", "Le résultat net {year} est inconnu."),
    repeated_loss=(
        "There was a loss in {earlier} too: {amount}.",
        "{earlier} était déjà en perte : {amount}.",
    ),
    revenue_change=(
        "Revenue changed by {share} from {earlier} ({amount}).",
        "Le chiffre d’affaires a varié de {share} depuis {earlier} ({amount}).",
    ),
    revenue_drop=(
        "Revenue fell sharply, {share} from {earlier} ({amount}).",
        "Le chiffre d’affaires a chuté, {share} depuis {earlier} ({amount}).",
    ),
    unit_slip=(
        "Revenue in {earlier} was {amount}: one year is probably in the wrong unit, by a factor of "
        "a thousand. The trend is not scored.",
        "Le chiffre d’affaires {earlier} était de {amount} : une année est sans doute dans la "
        "mauvaise unité, d’un facteur mille. La tendance n’est pas notée.",
    ),
    unit_slip_result=(
        "The result for {year} dwarfs the revenue: one of them may be in the wrong unit.",
        "Le résultat {year} dépasse de loin le chiffre d’affaires : erreur d’unité possible.",
    ),
    unit_slip_sheet=(
        "Revenue is {amount} here and {filed} in the register: one is probably in thousands.",
        "Chiffre d’affaires de {amount} ici, {filed} au registre : l’un semble en milliers.",
    ),
    revenue_mismatch=(
        "Revenue is {amount} here but {filed} in the register.",
        "Chiffre d’affaires de {amount} ici, mais de {filed} au registre.",
    ),
    negative_equity=("Equity is negative: {amount}.", "Capitaux propres négatifs : {amount}."),
    equity_ratio=("Equity is {share} of assets.", "Les capitaux propres font {share} du bilan."),
    gearing=("Liabilities to equity: {ratio}.", "Dettes sur capitaux propres : {ratio}."),
    current_ratio=("Current ratio: {ratio}.", "Liquidité générale : {ratio}."),
    low_liquidity=(
        "Current ratio: {ratio}. Short-term debts exceed current assets.",
        "Liquidité générale : {ratio}. Les dettes à court terme dépassent l’actif circulant.",
    ),
    operating_margin=("Operating margin: {share}.", "Marge d’exploitation : {share}."),
    net_margin=("Net margin: {share}.", "Marge nette : {share}."),
    z_safe=(
        "Altman’s Z′ (indicative): {ratio}, in the safe zone.",
        "Z′ d’Altman (indicatif) : {ratio}, en zone saine.",
    ),
    z_grey=(
        "Altman’s Z′ (indicative): {ratio}, in the grey zone.",
        "Z′ d’Altman (indicatif) : {ratio}, en zone grise.",
    ),
    z_distress=(
        "Altman’s Z′ (indicative): {ratio}, in the distress zone.",
        "Z′ d’Altman (indicatif) : {ratio}, en zone de détresse.",
    ),
    z_missing=(
        "Altman’s Z′ was not computed, for lack of: {items}.",
        "Le Z′ d’Altman n’a pas été calculé, faute de : {items}.",
    ),
    # Reputation
    notices=("Legal notices read: {count}.", "Annonces légales lues : {count}."),
    no_insolvency=("No insolvency proceedings published.", "Aucune procédure collective publiée."),
    liquidation=(
        "Insolvency: liquidation or forced sale (“{nature}”).",
        "Procédure collective : liquidation ou cession (« {nature} »).",
    ),
    receivership=(
        "Insolvency: receivership (“{nature}”).",
        "Procédure collective : redressement (« {nature} »).",
    ),
    safeguard=(
        "Insolvency: safeguard proceedings (“{nature}”).",
        "Procédure collective : sauvegarde (« {nature} »).",
    ),
    insolvency=(
        "Insolvency proceedings, stage unclear (“{nature}”).",
        "Procédure collective, stade incertain (« {nature} »).",
    ),
    recovery_plan=(
        "Insolvency: under a court-approved plan (“{nature}”).",
        "Procédure collective : plan en cours (« {nature} »).",
    ),
    past_insolvency=(
        "Past insolvency proceedings (“{nature}”).",
        "Procédure collective passée (« {nature} »).",
    ),
    conciliation=("Conciliation with its creditors.", "Conciliation avec ses créanciers."),
    struck_off=("Struck off the trade register.", "Radiée du registre du commerce."),
    dissolution=("A dissolution was published.", "Une dissolution a été publiée."),
    business_sold=("Sold a business or an establishment.", "A cédé un fonds ou un établissement."),
    business_bought=("Bought a business.", "A acquis un fonds."),
    no_filings=("No filing of accounts published.", "Aucun dépôt de comptes publié."),
    accounts_filed=("Accounts to {day} were filed.", "Comptes au {day} déposés."),
    accounts_late=("Accounts to {day} were filed late.", "Comptes au {day} déposés en retard."),
    accounts_overdue=(
        "Accounts are overdue: none filed after those to {day}.",
        "Comptes en retard : aucun dépôt après ceux au {day}.",
    ),
    confidential=("Confidential filings: {count}.", "Dépôts confidentiels : {count}."),
    adverse_note=(
        "To review, in your notes: “{quote}”",
        "À examiner, dans vos notes : « {quote} »",
    ),
    notes_read=("No adverse keyword in your notes.", "Aucun mot-clé défavorable dans vos notes."),
    # Compliance
    screened=(
        "Names screened: {names}. Listed parties: {count}.",
        "Noms comparés : {names}. Personnes et entités listées : {count}.",
    ),
    no_match=("No listed name resembles “{name}”.", "Aucun nom listé ne ressemble à « {name} »."),
    sanctions_hit=(
        "Possible sanctions match, for a person to review: “{name}” resembles “{listed}” "
        "({entry}; similarity {share}).",
        "Sanction possible, à faire vérifier par une personne : « {name} » ressemble à "
        "« {listed} » ({entry} ; similarité {share}).",
    ),
    officer_hit=(
        "Possible sanctions match on an officer, for a person to review: “{name}” resembles "
        "“{listed}” ({entry}; similarity {share}).",
        "Sanction possible d’un dirigeant, à faire vérifier par une personne : « {name} » "
        "ressemble à « {listed} » ({entry} ; similarité {share}).",
    ),
    checklist=("Checklist items met: {met} of {count}.", "Points satisfaits : {met} sur {count}."),
    item_missing=("Checklist item missing: “{item}”.", "Point manquant : « {item} »."),
)


def worded(fact: Fact, lang: str) -> Fact:
    """The fact with its sentence. One that brought its own keeps it."""
    if fact.text:
        return fact
    values = {name: _shown(name, value, lang) for name, value in fact.values.items()}
    text = FACTS(lang, fact.code, **values) if fact.code in FACTS.pairs else fact.code
    return fact.model_copy(update={"text": text})


def _shown(name: str, value: str | float, lang: str) -> str:
    if name == "items":
        return ", ".join(label(lang, item) for item in str(value).split(", "))
    if isinstance(value, str):
        return label(lang, value) if name in ("service", "reason") else value
    if name in ("amount", "filed"):
        text = f"{value:,.0f} €" if lang == "fr" else f"{'-' * (value < 0)}€{abs(value):,.0f}"
    elif name == "share":
        text = f"{round(100 * value, 1):g}" + (" %" if lang == "fr" else "%")
    elif name == "ratio":
        text = f"{value:.2f}"
    else:
        return str(value)
    return local_number(text, lang)
