"""The fixed texts around the facts."""

from filrouge.kit.texts import Texts

LABELS = Texts(
    # Checks, statuses, bands
    registry=("Registry", "Registre"),
    finances=("Finances", "Finances"),
    reputation=("Reputation", "Réputation"),
    compliance=("Compliance", "Conformité"),
    clear=("clear", "rien à signaler"),
    flagged=("flagged", "signalé"),
    not_checked=("not checked", "non vérifié"),
    partly=("flagged, partly not checked", "signalé, en partie non vérifié"),
    low=("low", "faible"),
    medium=("medium", "modéré"),
    high=("high", "élevé"),
    critical=("critical", "critique"),
    # Sources, and why one is down
    register=("Company register", "Registre des entreprises"),
    bodacc=("BODACC", "BODACC"),
    lists=("Sanctions lists", "Listes de sanctions"),
    timeout=("no answer in time", "délai dépassé"),
    unreachable=("unreachable", "injoignable"),
    malformed=("malformed answer", "réponse mal formée"),
    incomplete=("incomplete answer", "réponse incomplète"),
    # What a check needs
    record=("The register’s record", "Fiche du registre"),
    results=("Latest revenue and result", "Derniers chiffre d’affaires et résultat"),
    balance_sheet=("Balance sheet", "Bilan"),
    trend=("The year before", "Exercice précédent"),
    legal_notices=("Legal notices", "Annonces légales"),
    notes=("Your notes", "Vos notes"),
    checklist=("Your checklist", "Votre liste de contrôle"),
    company_names=("The company’s names", "Noms de l’entreprise"),
    officers=("Its officers’ names", "Noms de ses dirigeants"),
    french_register=("France’s asset-freeze register", "Registre national des gels"),
    needed=("Needed", "Nécessaire"),
    read_from=("Read from", "Lu dans"),
    unusable=("Could not be used", "Inexploitable"),
    not_given=("not available", "non disponible"),
    no_date=("date unknown", "date inconnue"),
    # Accounts
    amounts=("Amounts taken from {name}", "Montants tirés de {name}"),
    item=("Item", "Poste"),
    amount=("Amount", "Montant"),
    line=("line {line}", "ligne {line}"),
    quoted=("“{text}”", "« {text} »"),
    in_unit=("in {unit}", "en {unit}"),
    derived=("derived", "déduit"),
    derived_from=("derived from lines {lines}", "déduit des lignes {lines}"),
    corrected=("corrected by you", "corrigé par vous"),
    unit=("Unit of the file", "Unité du fichier"),
    year=("Year of the accounts", "Exercice"),
    total_assets=("total assets", "total de l’actif"),
    current_assets=("current assets", "actif circulant"),
    current_liabilities=("current liabilities", "dettes à court terme"),
    net_income=("net result", "résultat net"),
    earlier_revenue=("revenue, year before", "chiffre d’affaires N-1"),
    earlier_net_income=("net result, year before", "résultat net N-1"),
    working_capital=("working capital", "fonds de roulement"),
    retained_earnings=("retained earnings", "réserves et report à nouveau"),
    ebit=("EBIT", "résultat d’exploitation"),
    equity=("equity", "capitaux propres"),
    total_liabilities=("total liabilities", "total des dettes"),
    revenue=("revenue", "chiffre d’affaires"),
    # The report
    title=("Due diligence: {name}", "Évaluation du fournisseur : {name}"),
    fictional=(
        "FICTIONAL: a demonstration. This supplier and all its facts are invented.",
        "FICTIF : démonstration. Ce fournisseur et tous ses faits sont inventés.",
    ),
    gaps_title=("Not checked", "Non vérifié"),
    gaps_lead=(
        "This report is incomplete. What was not checked is not clear, and the real risk may be "
        "higher than the score.",
        "Ce rapport est incomplet. Ce qui n’a pas été vérifié n’est pas blanchi, et le risque réel "
        "peut dépasser la note.",
    ),
    pair=("{name}: {value}", "{name} : {value}"),
    risk=("Risk: {score}/100, {band}", "Risque : {score}/100, {band}"),
    scale=(
        "Higher is riskier. The score is the sum of the points below.",
        "Plus la note est haute, plus le risque est grand. C’est la somme des points ci-dessous.",
    ),
    capped=(
        "They add up to {points}, capped at 100.",
        "Leur total, {points}, est plafonné à 100.",
    ),
    chart=("Score, and points by check", "Note, et points par contrôle"),
    summary=("Summary", "Synthèse"),
    changes=("Changes since {day}", "Changements depuis le {day}"),
    no_change=("Nothing changed.", "Rien n’a changé."),
    added=("New", "Nouveau"),
    unchecked=("Not checked this time", "Non vérifié cette fois"),
    earlier_flag=(
        "Flagged before, and not checked this time",
        "Signalé auparavant, et non vérifié cette fois",
    ),
    incomparable=(
        "{before} → {after}, which is no improvement: less was checked",
        "{before} → {after}, ce qui n’est pas une amélioration : moins de choses ont été vérifiées",
    ),
    worse=("worse", "aggravé"),
    less_checked=("not checked this time", "non vérifié cette fois"),
    better=("better", "amélioré"),
    same=("no new flag", "rien de nouveau"),
    warnings=("Warnings", "Avertissements"),
    removed=("No longer reported", "N’apparaît plus"),
    check=("Check", "Contrôle"),
    status=("Status", "Statut"),
    points=("Points", "Points"),
    fact=("Fact", "Fait"),
    source=("Source", "Source"),
    date=("Date", "Date"),
    score=("Score", "Note"),
    band=("Band", "Niveau"),
    rank=("Rank", "Rang"),
    supplier=("Supplier", "Fournisseur"),
    change=("Change", "Évolution"),
    main_finding=("Main finding", "Constat principal"),
    not_assessed=("not assessed", "non évalué"),
    on_line=("Line {line}: {problem}", "Ligne {line} : {problem}"),
    invented=("fictional", "fictif"),
    credit=(
        "Public data: API Recherche d’entreprises and BODACC (DILA), under the Licence Ouverte.",
        "Données publiques : API Recherche d’entreprises et BODACC (DILA), sous Licence Ouverte.",
    ),
    # Who wrote the summary
    template=(
        "Written from a template: no model was used.",
        "Rédigé à partir d’un texte type : aucune IA n’a été utilisée.",
    ),
    template_first=("Written from a template.", "Rédigé à partir d’un texte type."),
    by_model=("The model’s summary", "Synthèse de l’IA"),
    annex=("Annex: a model’s draft, not approved", "Annexe : brouillon d’une IA, non approuvé"),
    model_failed=("The model failed: {error}", "L’IA a échoué : {error}"),
    approved=(
        "Written by a model, and approved in round {rounds} by a reviewing model and by a check of "
        "its figures.",
        "Rédigé par une IA, puis approuvé au tour {rounds} par une IA de relecture et par un "
        "contrôle de ses chiffres.",
    ),
    unapproved=(
        "UNAPPROVED: this summary, written by a model, did not pass review. Rely on the score and "
        "the facts, which no model can change. Last objection: {critique}",
        "NON APPROUVÉ : cette synthèse, rédigée par une IA, n’a pas passé la relecture. Fiez-vous "
        "à la note et aux faits, qu’aucune IA ne peut changer. Dernière objection : {critique}",
    ),
    # The template
    verdict=(
        "{name} scores {score}/100: {band} risk.",
        "{name} obtient la note de {score}/100 : risque {band}.",
    ),
    no_flag=("What was checked raised no flag.", "Ce qui a été vérifié n’a rien signalé."),
    advice_gaps=(
        "Complete these checks before deciding: {checks}.",
        "Complétez ces contrôles avant de décider : {checks}.",
    ),
    advice_low=(
        "Nothing found stands in the way of a contract.",
        "Rien de ce qui a été trouvé ne s’oppose à un contrat.",
    ),
    advice_medium=(
        "Ask the supplier to explain the flagged points, and limit advance payments.",
        "Demandez au fournisseur d’expliquer les points signalés, et limitez les acomptes.",
    ),
    advice_high=(
        "Do not commit without guarantees and a second source of supply.",
        "Ne vous engagez pas sans garanties ni seconde source d’approvisionnement.",
    ),
    advice_critical=(
        "Do not commit until a person has reviewed the flagged points.",
        "Ne vous engagez pas avant qu’une personne ait examiné les points signalés.",
    ),
    # Which supplier?
    ambiguous=(
        "“{name}” does not identify one company. Give the SIREN of the one you mean "
        "({shown} of {total} shown):",
        "« {name} » ne désigne pas une seule entreprise. Donnez le SIREN de la bonne "
        "({shown} sur {total}) :",
    ),
    unknown_name=(
        "The register has no company named “{name}”. Check the spelling, or give its SIREN.",
        "Le registre n’a aucune entreprise « {name} ». Vérifiez le nom, ou donnez le SIREN.",
    ),
    other_supplier=(
        "This conversation is the dossier of {name}. Start a new one for another supplier.",
        "Cette conversation est le dossier de {name}. Ouvrez-en une autre pour un autre "
        "fournisseur.",
    ),
    unsearchable=(
        "The register refuses to search for “{name}”. Give the SIREN, or the full name.",
        "Le registre refuse de chercher « {name} ». Donnez le SIREN, ou le nom complet.",
    ),
    closed=("closed", "cessée"),
    # The portfolio, the lists and the documents
    what_changed=("What changed", "Ce qui a changé"),
    never_vetted=("not vetted yet", "pas encore évalué"),
    empty_portfolio=(
        "The portfolio is empty: filrouge diligence portfolio add FILE",
        "Le portefeuille est vide : filrouge diligence portfolio add FICHIER",
    ),
    suppliers_added=("Suppliers added: {count}.", "Fournisseurs ajoutés : {count}."),
    no_kept_list=(
        "No list is kept: filrouge diligence lists update",
        "Aucune liste n’est conservée : filrouge diligence lists update",
    ),
    list=("List", "Liste"),
    entries=("Entries", "Entrées"),
    names=("Names", "Noms"),
    kept_on=("Stored on", "Enregistrée le"),
    old=("old", "ancienne"),
    partly_read=("partly not understood", "en partie non comprise"),
    no_document=("No document is kept for this supplier.", "Aucun document pour ce fournisseur."),
    sanctions=("Sanctions list", "Liste de sanctions"),
    # Progress
    running=("working", "en cours"),
    done=("done", "terminé"),
    reused=("kept from the interrupted run", "repris de l’exécution interrompue"),
    scorer=("Score", "Note"),
    analyst=("Analyst", "Analyste"),
    writer=("Writer", "Rédacteur"),
    reviewer=("Reviewer", "Relecteur"),
    publish=("Report", "Rapport"),
    demo_hint=(
        "For another one's report: filrouge diligence demo SIREN. Add --out FOLDER for the pages.",
        "Pour un autre rapport : filrouge diligence demo SIREN. Pour les pages : --out DOSSIER.",
    ),
    saved=("Saved {path}", "Enregistré : {path}"),
    save_hint=(
        "For the printable page: filrouge diligence show {supplier} --out FOLDER",
        "Pour la page imprimable : filrouge diligence show {supplier} --out DOSSIER",
    ),
)


def label(lang: str, name: str) -> str:
    """The label of a check, a source or a status; an added researcher's is its own name."""
    return LABELS(lang, name) if "{" not in LABELS.pairs.get(name, "{")[0] else name
