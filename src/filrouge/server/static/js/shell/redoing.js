// The thread's ways to do something again: send, edit, try, or ask for another answer.

import { stepsOf } from "../api/steps.js";
import { h } from "../lib/dom.js";
import { texts } from "../lib/language.js";
import { badge, button, form, iconButton } from "../lib/widgets.js";
import { endingEntry } from "./endings.js";
import { problemText } from "./notices.js";

const t = texts({
  you: ["You", "Vous"],
  unsent: ["Not sent", "Non envoyé"],
  unsentEdit: [
    "Sending it replaces your earlier message, and all that follows it.",
    "L’envoyer remplace votre message d’origine et tout ce qui le suit.",
  ],
  resend: ["Send again", "Renvoyer"],
  discard: ["Discard", "Abandonner"],
  edit: ["Edit", "Modifier"],
  edited: ["Your edited message", "Votre message modifié"],
  warning: [
    "All that follows it is removed from the conversation. What was done elsewhere, such as an order, is not undone.",
    "Tout ce qui le suit sera retiré de la conversation. Ce qui a été fait ailleurs, une commande par exemple, ne sera pas annulé.",
  ],
  replace: ["Replace", "Remplacer"],
  cancel: ["Cancel", "Annuler"],
  another: ["Another answer", "Autre réponse"],
});

export function unsentEntry(conversation, message) {
  const { key, text, failure, replaces } = message;
  const [cause, detail] = failure.code ? problemText(failure) : [];
  const draw = () =>
    h(
      "div.message.own.unsent",
      h("p.eyebrow", t("you"), badge("bad", t("unsent"))),
      h("p.said", text),
      cause && h("p.hint", cause, " ", detail),
      replaces && h("p.hint", t("unsentEdit")),
      h(
        "div.actions",
        button(".when-idle", () => conversation.resend(message), t("resend")),
        button("", () => conversation.discard(message), t("discard")),
      ),
    );
  const spoken = `${t("unsent")}. ${cause ?? ""}`;
  return { key, version: failure, spoken, minor: true, draw };
}

function editor(conversation, step, close) {
  const onkeydown = (event) => {
    if (event.key === "Escape") close();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    area.form.requestSubmit();
  };
  const area = h("textarea", { "aria-label": t("edited"), required: true, onkeydown }, step.text);
  const replace = () => {
    if (!area.value.trim() || conversation.busy) return;
    close();
    conversation.edit(step, area.value.trim());
  };
  const actions = [h("button.primary", t("replace")), button("", close, t("cancel"))];
  return form(".stack", replace, area, h("p.hint", t("warning")), h("div.actions", actions));
}

/** The entry of a user's message gains a button that turns it into a form. */
export function withEditing(conversation, entry) {
  if (!entry.message?.editable) return entry;
  const draw = () => {
    const node = entry.draw();
    const open = () => {
      const editing = editor(conversation, entry.message, () => {
        editing.replaceWith(node);
        opener.focus();
      });
      node.replaceWith(editing);
      editing.querySelector("textarea").focus();
    };
    const opener = iconButton("pencil", t("edit"), open, { class: "when-idle edit" });
    node.append(opener);
    return node;
  };
  return { ...entry, draw };
}

/** Why the last turn did not finish. One that a button began is tried again by that button. */
export function unfinishedEntry(conversation, events) {
  if (!conversation.unfinished || conversation.busy) return null;
  const steps = stepsOf(events);
  const last = steps.at(-1)?.ending ? steps.at(-1) : { id: "unfinished" };
  const invocationId = events.findLast((event) => event.content)?.invocationId;
  const byButton = steps.some((step) => step.direct && step.invocationId === invocationId);
  const step = { ...last, ending: conversation.unfinished };
  return endingEntry(step, !byButton && (() => conversation.resume()));
}

export function anotherAnswerEntry(conversation, events) {
  const { busy, pending, unfinished } = conversation;
  const steps = busy || pending.length || unfinished ? [] : stepsOf(events);
  const start = steps.findLastIndex(
    (step) => step.author === "user" || !(step.text || step.ending),
  );
  const reply = steps.slice(start + 1).find((step) => step.text);
  const answers = (step) => step.author === "user" && step.invocationId === reply.invocationId;
  if (!reply || !steps.some(answers)) return null;
  const draw = () =>
    h(
      "p",
      button(".plain", () => conversation.regenerate(reply.id), t("another")),
    );
  return { key: `another ${reply.id}`, minor: true, draw };
}
