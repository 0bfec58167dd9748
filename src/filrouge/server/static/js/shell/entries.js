// How a step looks when no application has a better idea.

import { differences } from "../lib/differences.js";
import { h } from "../lib/dom.js";
import { shorten } from "../lib/format.js";
import { texts } from "../lib/language.js";
import { markdown } from "../lib/markdown.js";
import { badge } from "../lib/widgets.js";
import { endingEntry } from "./endings.js";

const MOST_CHARACTERS = 20_000;

const t = texts({
  you: ["You", "Vous"],
  staff: ["Staff", "Équipe"],
  took: [
    "{name} has taken over, and will answer you here.",
    "{name} a pris le relais, et vous répond ici.",
  ],
  handed_back: [
    "{name} has handed the conversation back to the assistant.",
    "{name} a rendu la conversation à l’assistant.",
  ],
  stopped: ["Stopped", "Arrêté"],
  cut: ["Incomplete", "Incomplet"],
  tool: ["Tool", "Outil"],
  refused: ["refused", "refusé"],
  rejected: ["not approved", "non approuvé"],
  error: ["error", "erreur"],
  crashed: ["failed", "en échec"],
  interrupted: ["interrupted", "interrompu"],
  approved: ["You approved.", "Vous avez approuvé."],
  declined: ["You rejected.", "Vous avez refusé."],
  authorised: ["You gave an authorisation.", "Vous avez donné une autorisation."],
  args: ["Arguments", "Arguments"],
  result: ["Result", "Résultat"],
});

export const jsonBlock = (value) =>
  h("pre", { tabindex: 0 }, shorten(JSON.stringify(value ?? null, null, 2), MOST_CHARACTERS));

export const introduction = (title, lead, ...more) =>
  h("div.intro", h("h2", title), h("p", lead), more);

const ownMessage = (text) => h("div.message.own", h("p.eyebrow", t("you")), h("p.said", text));

function message({ author, text, cut, partial }) {
  if (author === "user") return ownMessage(text);
  const mark = cut && badge("warn", t(cut === "user" ? "stopped" : "cut"));
  return h("div.message", { "aria-busy": partial }, h("p.eyebrow", author, mark), markdown(text));
}

/** An error with a `code` is a rule's refusal. Nothing more is known of one without. */
function faultOf({ result, crashed }) {
  if (!result?.error || /requires confirmation/.test(result.error)) return null;
  if (result.interrupted) return crashed ? "crashed" : "interrupted";
  return /call is rejected/.test(result.error) ? "rejected" : result.code ? "refused" : "error";
}

function call(step) {
  const { name, args, result, direct } = step;
  const fault = faultOf(step);
  const mark = fault && badge(fault === "crashed" ? "bad" : "warn", t(fault));
  return h(
    "details.call",
    { open: direct },
    h("summary", t("tool"), " ", h("code", name), mark),
    Object.keys(args).length > 0 && [h("p.eyebrow", t("args")), jsonBlock(args)],
    result && [h("p.eyebrow", t("result")), jsonBlock(result)],
  );
}

function inWords(value) {
  if (typeof value === "string") return value;
  if (value?.constructor !== Object) return JSON.stringify(value);
  return Object.entries(value)
    .map(([name, each]) => `${name}: ${typeof each === "string" ? each : JSON.stringify(each)}`)
    .join("\n");
}

function answerEntry({ id: key, answer, request }) {
  const line = (...words) => ({ key, minor: true, draw: () => h("p.hint.said", words) });
  if (request.name === "adk_request_credential") return line(t("authorised"));
  if (request.name === "adk_request_confirmation" || request.args?.payload?.tool_name) {
    const shown = request.args?.toolConfirmation?.payload;
    const edits = shown && answer.payload ? differences(shown, answer.payload) : [];
    const more = answer.confirmed ? edits.join(", ") : answer.hint;
    return line(t(answer.confirmed ? "approved" : "declined"), " ", more);
  }
  const given = Object.keys(answer).join() === "result" ? answer.result : answer;
  const asked = request.args?.message;
  const draw = () =>
    h("div.stack", asked && h("p.said", String(asked)), ownMessage(inWords(given)));
  return { key, draw };
}

function personEntry({ id: key, person, text }) {
  const heading = () => h("p.eyebrow", person.name, " ", badge("good", t("staff")));
  if (text) {
    const draw = () => h("div.message", heading(), h("p.said", text));
    return { key, spoken: `${person.name}: ${text}`, draw };
  }
  const spoken = t(person.did, person);
  return { key, minor: true, spoken, draw: () => h("p.hint", spoken) };
}

export function plainEntry(step) {
  const key = step.id;
  if (step.person) return personEntry(step);
  if (step.ending) return endingEntry(step);
  if (step.answer) return answerEntry(step);
  if (step.name) {
    const version = [Boolean(step.result), step.crashed];
    return { key, minor: !step.direct, version, draw: () => call(step) };
  }
  const reply = step.author !== "user";
  return {
    key,
    reply,
    message: step,
    spoken: reply && !step.partial && step.text,
    version: [step.text.length, step.partial],
    draw: () => message(step),
  };
}

/** In an application with its own controls, a button's call is not worth a line; a model's is. */
export const unlessDirect = (step) => !step.direct && plainEntry(step);
