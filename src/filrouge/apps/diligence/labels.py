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
    # What Altman's Z′ needs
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
        "Rédigé à partir d’un modèle de texte : aucune IA n’a été utilisée.",
    ),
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
        "This conversation is the dossier of SIREN {siren}. Start a new one for another supplier.",
        "Cette conversation est le dossier du SIREN {siren}. Ouvrez-en une autre pour un autre "
        "fournisseur.",
    ),
    closed=("closed", "cessée"),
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
