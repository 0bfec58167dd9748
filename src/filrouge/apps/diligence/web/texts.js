import { texts } from "../../kit.js";

export const t = texts({
  title: ["Which supplier shall we vet?", "Quel fournisseur évaluer ?"],
  lead: [
    "Four researchers read the company register, the legal notices and your documents. Fixed rules give the score.",
    "Quatre enquêteurs lisent le registre, les annonces légales et vos documents. Des règles fixes donnent la note.",
  ],
  demo: [
    "Try a fictional one, or name a real one below",
    "Essayez un exemple fictif, ou nommez le vôtre plus bas",
  ],
  invented: ["fictional", "fictif"],
  fictional: [
    "Fictional: this is a demonstration. The supplier and all its facts are invented.",
    "Fictif : ceci est une démonstration. Le fournisseur et tous ses faits sont inventés.",
  ],
  supplier: ["Supplier", "Fournisseur"],
  identifier: ["SIREN, SIRET, VAT number or name", "SIREN, SIRET, numéro de TVA ou nom"],
  vet: ["Vet", "Évaluer"],
  again: ["Run it again", "Relancer"],
  another: ["Vet another supplier", "Évaluer un autre fournisseur"],
  closed: ["closed", "cessée"],
  research: ["Research", "Enquête"],
  registry: ["Registry", "Registre"],
  finances: ["Finances", "Finances"],
  reputation: ["Reputation", "Réputation"],
  compliance: ["Compliance", "Conformité"],
  analyst: ["Analyst", "Analyste"],
  writer: ["Writer", "Rédacteur"],
  reviewer: ["Reviewer", "Relecteur"],
  running: ["working", "en cours"],
  reused: ["kept", "repris"],
  done: ["done", "terminé"],
  interrupted: ["interrupted", "interrompu"],
  clear: ["clear", "rien à signaler"],
  flagged: ["flagged", "signalé"],
  not_checked: ["not checked", "non vérifié"],
  low: ["Low risk", "Risque faible"],
  medium: ["Medium risk", "Risque modéré"],
  high: ["High risk", "Risque élevé"],
  critical: ["Critical risk", "Risque critique"],
  score: [
    "Score: {score} out of 100. Higher is riskier.",
    "Note : {score} sur 100. Plus elle est haute, plus le risque est grand.",
  ],
  capped: [
    "The points add up to {points}, capped at 100.",
    "Le total des points, {points}, est plafonné à 100.",
  ],
  points: ["{points|point|points}", "{points|point|points}"],
  report: ["Report", "Rapport"],
  gaps: [
    "This report is incomplete: the real risk may be higher than the score.",
    "Ce rapport est incomplet : le risque réel peut dépasser la note.",
  ],
  template: [
    "Written from a template: no model was used.",
    "Rédigé à partir d’un texte type : aucune IA n’a été utilisée.",
  ],
  modelFailed: ["The model failed: {model_error}", "L’IA a échoué : {model_error}"],
  approved: [
    "Written by a model, then approved by a reviewing model and a check of its figures.",
    "Rédigé par une IA, puis approuvé par une IA de relecture et un contrôle de ses chiffres.",
  ],
  unapproved: [
    "Unapproved: this summary, by a model, did not pass review. Rely on the score and the facts. Last objection: {critique}",
    "Non approuvé : cette synthèse d’une IA n’a pas passé la relecture. Fiez-vous à la note et aux faits. Dernière objection : {critique}",
  ],
  changes: [
    "Since {since}, when the score was {previous_score}",
    "Depuis le {since}, où la note était de {previous_score}",
  ],
  unchanged: ["Nothing changed.", "Rien n’a changé."],
  added: ["New: {text}", "Nouveau : {text}"],
  removed: ["No longer reported: {text}", "N’apparaît plus : {text}"],
  register: ["Company register", "Registre des entreprises"],
  bodacc: ["BODACC", "BODACC"],
  lists: ["Sanctions lists", "Listes de sanctions"],
  credit: [
    "Public data: API Recherche d’entreprises and BODACC (DILA), under the Licence Ouverte.",
    "Données publiques : API Recherche d’entreprises et BODACC (DILA), sous Licence Ouverte.",
  ],
  html: ["Printable report", "Rapport imprimable"],
  md: ["Markdown", "Markdown"],
  documents: ["Documents", "Documents"],
  documentsLead: [
    "Optional. They count from the next run.",
    "Facultatifs. Ils comptent dès la prochaine évaluation.",
  ],
  kind: ["Kind of document", "Type de document"],
  balance_sheet: ["Balance sheet", "Bilan"],
  checklist: ["Checklist", "Liste de contrôle"],
  notes: ["Notes", "Notes"],
  sanctions: ["Sanctions list", "Liste de sanctions"],
  choose: ["Add a document", "Ajouter un document"],
  drop: ["CSV, xlsx or text", "CSV, xlsx ou texte"],
});

const TONES = {
  clear: "good",
  done: "good",
  flagged: "bad",
  not_checked: "warn",
  interrupted: "warn",
};

export const toneOf = (status) => TONES[status] ?? "neutral";
