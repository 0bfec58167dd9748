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
    not_read=("Needed and not read: {need}.", "Nécessaire, et non lu : {need}."),
    dropped=(
        "{list} raised a flag last time, and was not read this time.",
        "{list} avait donné lieu à un signalement, et n’a pas été lu cette fois.",
    ),
    not_read_again=("{list} was read last time.", "{list} avait été lu la dernière fois."),
    name_withheld=(
        "The register withholds this business’s name, so it could not be screened.",
        "Le registre ne diffuse pas le nom de cette entreprise : il n’a pas pu être comparé.",
    ),
    officers_unnamed=(
        "The register withholds or lacks officers’ names, so they could not be screened.",
        "Le registre ne donne pas le nom de tous les dirigeants : ils n’ont pas pu être comparés.",
    ),
    unused_column=(
        "{list}: the column “{at}” may hold names, and was not screened.",
        "{list} : la colonne « {at} » peut contenir des noms, et n’a pas été comparée.",
    ),
    unread_sheet=(
        "{list}: the sheet “{at}” may hold names, and was not understood.",
        "{list} : la feuille « {at} » peut contenir des noms, et n’a pas été comprise.",
    ),
    nameless_entries=(
        "{list}: entries whose name was not found: {count}.",
        "{list} : entrées dont le nom n’a pas été trouvé : {count}.",
    ),
    other_script=(
        "{list}: entries named only in a script that cannot be compared: {count}.",
        "{list} : entrées nommées dans une écriture qui ne peut être comparée : {count}.",
    ),
    surnames_alone=(
        "{list}: people with no first name, whom no officer can match: {count}.",
        "{list} : personnes sans prénom, impossibles à rapprocher d’un dirigeant : {count}.",
    ),
    aliases_alone=(
        "{list} holds only aliases: OFAC’s main file was not given.",
        "{list} ne contient que des alias : le fichier principal de l’OFAC manque.",
    ),
    read_before=(
        "{list} was read by an earlier version, which missed some aliases: give it again.",
        "{list} a été lu par une version qui manquait des alias : fournissez-le de nouveau.",
    ),
    no_results=(
        "Neither the register nor your file gives a usable revenue or result for a known year.",
        "Ni le registre ni votre fichier ne donnent un chiffre d’affaires ou un résultat daté.",
    ),
    no_equity=(
        "No line of equity was recognised, so solvency was not checked.",
        "Aucune ligne de capitaux propres n’a été reconnue : la solvabilité n’est pas vérifiée.",
    ),
    equity_derived=(
        "No line of equity was recognised. Assets less debts may overstate it.",
        "Aucune ligne de capitaux propres n’a été reconnue. L’actif moins les dettes peut les "
        "surestimer.",
    ),
    unbalanced=(
        "The accounts do not balance: assets are {amount}, equity and liabilities {filed}.",
        "Le bilan n’est pas équilibré : {amount} à l’actif, {filed} au passif.",
    ),
    part_too_large=(
        "The accounts do not add up: {amount} of {items} exceeds its total.",
        "Le bilan est incohérent : {items}, {amount}, dépasse son total.",
    ),
    other_size=(
        "Revenue is {amount} here, and {filed} in the register for {year}: check that these are "
        "this company’s accounts.",
        "Chiffre d’affaires de {amount} ici, et de {filed} au registre pour {year} : vérifiez que "
        "ces comptes sont ceux de cette entreprise.",
    ),
    other_size_assets=(
        "Assets are {amount} here, for a revenue of {filed} in the register: check the unit.",
        "Actif de {amount} ici, pour un chiffre d’affaires de {filed} au registre : vérifiez "
        "l’unité.",
    ),
    other_company=(
        "These accounts are those of SIREN {number}, and were not used.",
        "Ces comptes sont ceux du SIREN {number}, et n’ont pas été utilisés.",
    ),
    other_currency=(
        "The accounts mention another currency ({at}), and were read as euros.",
        "Les comptes mentionnent une autre devise ({at}), et ont été lus en euros.",
    ),
    no_opening=(
        "The ledger has no capital account: its opening balances seem to be missing.",
        "Le FEC n’a aucun compte de capital : ses à-nouveaux semblent manquer.",
    ),
    closed_ledger=(
        "The ledger’s sales add up to zero: closing entries hide the year’s income.",
        "Les ventes du FEC sont soldées : des écritures de clôture masquent le résultat.",
    ),
    # Warnings
    list_undated=(
        "{list} does not state its date, and may be out of date.",
        "{list} n’indique pas sa date, et peut être périmé.",
    ),
    list_old=(
        "{list} is dated {day}, {count} days ago: later sanctions are not in it.",
        "{list} date du {day}, il y a {count} jours : les sanctions plus récentes n’y sont pas.",
    ),
    no_alias_file=(
        "{list} was given without OFAC’s file of aliases.",
        "{list} a été fourni sans le fichier d’alias de l’OFAC.",
    ),
    undated=("The accounts do not state their year.", "Les comptes n’indiquent pas leur exercice."),
    old_sheet=("Your file’s accounts date from {year}.", "Vos comptes datent de {year}."),
    odd_period=(
        "The ledger runs from {day} to {last}, which is not one year.",
        "Le FEC va du {day} au {last}, ce qui ne fait pas un an.",
    ),
    appeal=(
        "A later ruling on appeal (“{nature}”) is taken to set aside “{fallen}”. BODACC does not "
        "always say which decision fell: read the notice.",
        "Un recours (« {nature} ») est réputé annuler « {fallen} ». Le BODACC ne dit pas toujours "
        "quelle décision tombe : lisez l’annonce.",
    ),
    appeal_unclear=(
        "A ruling on appeal (“{nature}”) may concern this judgment or another: read the notice.",
        "Un recours (« {nature} ») peut viser ce jugement ou un autre : lisez l’annonce.",
    ),
    other_judgment=(
        "A later judgment was not understood (“{nature}”): read the notice.",
        "Un jugement postérieur n’a pas été compris (« {nature} ») : lisez l’annonce.",
    ),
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
    no_trend=(
        "No trend was seen: the figures for {earlier} are unknown.",
        "Aucune tendance : les chiffres de {earlier} sont inconnus.",
    ),
    no_sheet=(
        "No balance sheet was given, so equity and debts were not examined.",
        "Aucun bilan n’a été fourni : capitaux propres et dettes n’ont pas été examinés.",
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
    overturned=(
        "Insolvency: a judgment was overturned on appeal (“{nature}”).",
        "Procédure collective : un jugement a été infirmé (« {nature} »).",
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


def reworded(fact: Fact, lang: str) -> Fact:
    """A stored fact, in this language if it is a built-in one."""
    built_in = fact.code in FACTS.pairs
    return worded(fact.model_copy(update={"text": ""}), lang) if built_in else fact


def in_both_languages(fact: Fact) -> tuple[str, str]:
    return reworded(fact, "en").text, reworded(fact, "fr").text


def euros(value: float, lang: str) -> str:
    text = f"{value:,.0f} €" if lang == "fr" else f"{'-' * (value < 0)}€{abs(value):,.0f}"
    return local_number(text, lang)


def _shown(name: str, value: str | float, lang: str) -> str:
    if name == "items":
        return ", ".join(label(lang, item) for item in str(value).split(", "))
    if isinstance(value, str):
        return label(lang, value) if name in ("service", "reason", "need") else value
    if name in ("amount", "filed"):
        return euros(value, lang)
    if name == "share":
        text = f"{round(100 * value, 1):g}" + (" %" if lang == "fr" else "%")
    elif name == "ratio":
        text = f"{value:.2f}"
    else:
        return str(value)
    return local_number(text, lang)
