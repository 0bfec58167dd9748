"""The analyst's fixed texts."""

from filrouge.kit.texts import Texts

TEXTS = Texts(
    # Datasets
    no_dataset=(
        "No dataset is open in this conversation.",
        "Aucun jeu de données n'est ouvert dans cette conversation.",
    ),
    unknown=(
        "No dataset is called {name!r}. There is: {known}.",
        "Aucun jeu de données ne s'appelle {name!r}. Il y a : {known}.",
    ),
    too_many=(
        "A conversation holds at most {limit} datasets.",
        "Une conversation contient au plus {limit} jeux de données.",
    ),
    bad_shape=(
        "Rows and columns must both be whole numbers, 0 or more.",
        "Les lignes et les colonnes doivent être deux entiers positifs ou nuls.",
    ),
    only_described=(
        "{name} was only described: open its file first.",
        "{name} a seulement été décrit : ouvrez d'abord son fichier.",
    ),
    gone=(
        "The file of {name} is gone: open it again. It had {rows} rows and {columns} columns.",
        "Le fichier de {name} a disparu : rouvrez-le. Il avait {rows} lignes, {columns} colonnes.",
    ),
    changed=(
        "{name} has changed and was read again: {was} rows before, {now} now.",
        "{name} a changé et a été relu : {was} lignes avant, {now} maintenant.",
    ),
    no_workbook=(
        "Only a workbook has sheets: open one first.",
        "Seul un classeur a des feuilles : ouvrez-en un d'abord.",
    ),
    stale_sheet=(
        "{name} still has the figures of the file's earlier version. {why}",
        "{name} garde les chiffres de la version précédente du fichier. {why}",
    ),
    user_removes=(
        "Only the user removes a dataset: with its button, or /remove in a terminal.",
        "Seul l'utilisateur retire un jeu de données : par son bouton, ou /remove au terminal.",
    ),
    which_dataset=("Name the dataset to remove.", "Nommez le jeu de données à retirer."),
    first_columns=(
        "Only the first {shown} columns are profiled here.",
        "Seules les {shown} premières colonnes sont décrites ici.",
    ),
    unsourced=(
        "⚠ Not found in any tool's result, so check: {figures}",
        "⚠ Absent des résultats des outils, à vérifier : {figures}",
    ),
    unused=(
        "⚠ Your question names {columns}, which this result does not use.",
        "⚠ Votre question nomme {columns}, dont ce résultat ne tient pas compte.",
    ),
    result_of=("The result of {sql}", "Le résultat de {sql}"),
    plotted=("Plotted: {y} by {x}, from {rows} rows", "Tracé : {y} par {x}, sur {rows} lignes"),
    tool_failed=("The last step failed: {error}", "La dernière étape a échoué : {error}"),
    figure_names=(
        "missing,distinct,min,median,mean,max,sum",
        "manquants,distincts,min,médiane,moyenne,max,somme",
    ),
    # Plots
    which_kind=("The kinds of plot are {known}.", "Les types de graphique sont {known}."),
    which_column=(
        "{name!r} names no single column. Choose from: {known}.",
        "{name!r} ne désigne pas une colonne. Au choix : {known}.",
    ),
    needs_y=("A scatter plot needs two columns.", "Un nuage de points demande deux colonnes."),
    not_numbers=("{name!r} does not hold numbers.", "{name!r} ne contient pas des nombres."),
    nothing_to_plot=("There is no value to plot.", "Il n'y a aucune valeur à tracer."),
    partial_bar=("The {shown} largest of {all}", "Les {shown} plus grands sur {all}"),
    partial_line=("{all} points, averaged into {shown}", "{all} points, moyennés en {shown}"),
    partial_scatter=(
        "A sample of {shown} rows out of {all}",
        "Échantillon de {shown} lignes sur {all}",
    ),
    no_value=("(empty)", "(vide)"),
    others=("({count} others)", "({count} autres)"),
    not_drawn=(
        "Not drawn: {count} of {all} rows, with no value for {names}",
        "Hors du graphique : {count} lignes sur {all}, sans valeur pour {names}",
    ),
    either=(" or ", " ou "),
    long_labels=(
        "The values of {name!r} are too long to plot.",
        "Les valeurs de {name!r} sont trop longues pour un graphique.",
    ),
    rows=("rows", "lignes"),
    sum_of=("sum of {name}", "somme de {name}"),
    mean_of=("mean of {name}", "moyenne de {name}"),
    # The profile
    shape=(
        "{rows} row{rows_s} × {columns} column{columns_s} = {cells} cell{cells_s}",
        "{rows} ligne{rows_s} × {columns} colonne{columns_s} = {cells} cellule{cells_s}",
    ),
    headers=(
        "Column,Type,Missing,Distinct,Min,Max,Mean,Sum,Values",
        "Colonne,Type,Manquants,Distincts,Min,Max,Moyenne,Somme,Valeurs",
    ),
    spread_headers=(
        "Column,Q1,Median,Q3,Std. deviation,Outliers",
        "Colonne,Q1,Médiane,Q3,Écart type,Valeurs atypiques",
    ),
    correlations=("Strongest correlations", "Corrélations les plus fortes"),
    first_correlated=(
        "Correlations cover only the first {shown} columns of numbers.",
        "Les corrélations ne portent que sur les {shown} premières colonnes de nombres.",
    ),
    text=("text", "texte"),
    integer=("integer", "entier"),
    number=("number", "nombre"),
    date=("date", "date"),
    month=("month", "mois"),
    datetime=("datetime", "horodatage"),
    boolean=("boolean", "booléen"),
    identifier=("identifier", "identifiant"),
    duplicate_rows=("Duplicate rows", "Lignes en double"),
    empty_columns=("Empty columns", "Colonnes vides"),
    constant_columns=("Constant columns", "Colonnes constantes"),
    read_as=("Read as", "Lu comme"),
    # The terminal
    reading=("Reading {name}", "Lecture de {name}"),
    welcome=(
        "Conversation {session}: come back with --session {session}. /help lists the commands.",
        "Conversation {session} : revenez-y avec --session {session}. /help liste les commandes.",
    ),
    no_model=(
        "No model is configured: use /profile, /sql, /plot, /open or /datasets.",
        "Aucun modèle n'est configuré : utilisez /profile, /sql, /plot, /open ou /datasets.",
    ),
    opened=("{name}: {shape}. In SQL: {table}", "{name} : {shape}. En SQL : {table}"),
    truncated=(
        "Only the first {rows} rows are shown. /save FILE writes them all.",
        "Seules les {rows} premières lignes sont affichées. /save FICHIER les écrit toutes.",
    ),
    removed=("{name} is removed.", "{name} est retiré."),
    not_opened=("Not opened: {names}", "Non ouvert : {names}"),
    saved_rows=("Saved {path} (rows: {rows})", "Enregistré : {path} (lignes : {rows})"),
    which_format=(
        "The file's name must end in .csv, .xlsx or .parquet.",
        "Le nom du fichier doit finir par .csv, .xlsx ou .parquet.",
    ),
    exists=(
        "{path} exists already: choose another name.",
        "{path} existe déjà : choisissez un autre nom.",
    ),
    saved=("Saved {path}", "Enregistré : {path}"),
    dataset_headers=(
        "Dataset,In SQL,Rows,Columns,File",
        "Jeu de données,En SQL,Lignes,Colonnes,Fichier",
    ),
    file_same=("unchanged", "inchangé"),
    file_changed=("changed", "modifié"),
    file_gone=("gone", "disparu"),
    file_described=("none", "aucun"),
    help_open=(
        "Open a file, with its own reading options.",
        "Ouvrir un fichier, avec ses options de lecture.",
    ),
    help_sheet=("Open another sheet of a workbook.", "Ouvrir une autre feuille d'un classeur."),
    help_remove=("Remove a dataset.", "Retirer un jeu de données."),
    help_save=(
        "Save the last result, a dataset or a query, as .csv, .xlsx or .parquet.",
        "Enregistrer le dernier résultat, un jeu ou une requête, en .csv, .xlsx ou .parquet.",
    ),
    help_datasets=("List this conversation's datasets.", "Lister les jeux de données."),
    help_profile=(
        "Profile a dataset, or describe one.",
        "Profiler un jeu de données, ou le décrire.",
    ),
    help_sql=("Run a read-only query.", "Lancer une requête en lecture seule."),
    help_plot=(
        "Save a histogram, bar, line or scatter plot.",
        "Enregistrer un graphique : histogram, bar, line ou scatter.",
    ),
    help_forget=(
        "Delete this conversation and its copies.",
        "Effacer cette conversation et ses copies.",
    ),
)
