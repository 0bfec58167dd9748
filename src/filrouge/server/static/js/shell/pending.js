// The card of what waits for the user: an approval, some input, a call's result or a credential.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { schemaFields } from "../lib/schema-fields.js";
import { button, field, form, notice } from "../lib/widgets.js";
import { jsonBlock } from "./entries.js";
import { showNews } from "./notices.js";

// ADK's default hint is addressed to programmers.
const STOCK_HINT = /^Please approve or reject the tool call/;
const LONGEST_REASON = 2000;

const t = texts({
  confirmation: ["Your approval is needed", "Votre accord est nécessaire"],
  input: ["Your answer is needed", "Votre réponse est attendue"],
  result: ["A result is awaited", "Un résultat est attendu"],
  credential: ["An authorisation is needed", "Une autorisation est nécessaire"],
  run: ["Run {name}?", "Exécuter {name} ?"],
  approve: ["Approve", "Approuver"],
  reject: ["Reject", "Refuser"],
  dismiss: ["Dismiss", "Écarter"],
  explain: ["Say why not", "Dire pourquoi vous refusez"],
  reason: ["Reason", "Motif"],
  void: [
    "Something has changed since this was asked, so it can no longer be approved.",
    "Quelque chose a changé depuis cette demande : elle ne peut plus être approuvée.",
  ],
  wasApproved: [
    "This had already been approved, so it was not rejected.",
    "Cette demande avait déjà été approuvée : elle n’a pas été refusée.",
  ],
  wasRejected: [
    "This had already been rejected, so it was not approved.",
    "Cette demande avait déjà été refusée : elle n’a pas été approuvée.",
  ],
  inputLabel: ["Answer", "Réponse"],
  resultLabel: ["Result", "Résultat"],
  credentialLabel: ["Credential", "Autorisation"],
  submit: ["Submit", "Valider"],
  elsewhere: [
    "It cannot be given here. The conversation goes on once it arrives.",
    "Cela ne peut pas être fourni ici. La conversation reprendra à sa réception.",
  ],
});

const isEmpty = (value) => ["null", "{}"].includes(JSON.stringify(value));

/** The fields that may be edited are in the form, so that no other value of theirs is shown. */
function details({ hint, args, payload, schema, kind }) {
  const inForm = kind === "confirmation" && schema?.properties;
  const fixed = inForm
    ? Object.fromEntries(Object.entries(payload).filter(([name]) => !Object.hasOwn(inForm, name)))
    : payload;
  return [
    hint && !STOCK_HINT.test(hint) && h("p.said", hint),
    [args, fixed].map((value) => !isEmpty(value) && jsonBlock(value)),
  ];
}

function approvalControls(conversation, request, reveal, obstacle) {
  const edits =
    !obstacle && request.schema && schemaFields(request.schema, "", request.payload);
  const reason = h("input", { maxlength: LONGEST_REASON });

  async function decide(verb, body) {
    const isDone = await conversation.decide(request.id, verb, body);
    const stored = conversation.events
      .flatMap((event) => event.content?.parts ?? [])
      .findLast((part) => part.functionResponse?.id === request.id)?.functionResponse.response;
    if (stored?.confirmed === (verb !== "approve"))
      showNews(t(stored.confirmed ? "wasApproved" : "wasRejected"));
    if (isDone) reveal();
  }

  const approve = () => decide("approve", edits ? { payload: edits.read() } : {});
  const reject = () => decide("reject", { reason: reason.value.trim() || undefined });
  const actions = h(
    "div.actions",
    !obstacle && h("button.primary", icon("check"), t("approve")),
    button("", reject, t(obstacle ? "dismiss" : "reject")),
  );
  return [
    obstacle && notice("warn", obstacle),
    form(".stack", approve, edits?.nodes, actions),
    !obstacle &&
      h("details", h("summary.hint", t("explain")), form("", reject, field(t("reason"), reason))),
  ];
}

function responseControls(conversation, { id, kind, schema }, reveal) {
  const wanted = schema ?? (kind === "input" ? { type: "string" } : {});
  const { nodes, read } = schemaFields(wanted, t(`${kind}Label`));
  const respond = async () =>
    (await conversation.decide(id, "respond", { response: read() })) && reveal();
  return form(".stack", respond, nodes, h("div.actions", h("button.primary", t("submit"))));
}

export function pendingEntry(conversation, request, view, reveal) {
  const { kind, name } = request;
  const isApproval = kind === "confirmation";
  const obstacle = isApproval && (view.obstacle?.(request) || (request.void && t("void")));
  const draw = () => {
    const { title, body } = (isApproval && view.approval?.(request)) || {
      title: isApproval ? t("run", { name }) : kind !== "input" && name,
      body: details(request),
    };
    const controls = isApproval ? approvalControls : responseControls;
    return h(
      "section.card.approval",
      { "aria-label": t(kind) },
      h("p.eyebrow", t(kind)),
      title && h("h2", title),
      body,
      conversation.app.clientAnswers.includes(kind)
        ? controls(conversation, request, reveal, obstacle)
        : h("p.hint", t("elsewhere")),
    );
  };
  return { key: request.id, version: obstacle, spoken: obstacle || t(kind), draw };
}
