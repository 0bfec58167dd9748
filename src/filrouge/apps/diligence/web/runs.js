// Events as runs: the supplier that was asked for, each step's status, and how it ended.

import { h } from "../../kit.js";
import { endingOf, isUserMessage, stepsOf } from "../../api/steps.js";
import { icon } from "../../lib/icons.js";
import { t, toneOf } from "./texts.js";

const WRITING = ["analyst", "writer", "reviewer"];
const UNSEEN = ["scorer", "publish", "summary"];
const SYMBOLS = { clear: "check", done: "check", flagged: "alert" };

export function runsOf(events) {
  const runs = [];
  for (const event of events) {
    const asks = isUserMessage(event);
    if (asks || !runs.length)
      runs.push({ id: event.id, asked: asks && stepsOf([event])[0], steps: new Map() });
    const run = runs.at(-1);
    const { step, status } = event.customMetadata?.diligence ?? {};
    // The writing steps say only that they start: each ends when the next begins.
    for (const name of step ? WRITING : []) if (run.steps.has(name)) run.steps.set(name, "done");
    if (step && !UNSEEN.includes(step)) run.steps.set(step, status);
    if (endingOf(event)) [run.ending] = stepsOf([event]);
    run.report = event.actions?.stateDelta?.report ?? run.report;
    run.unresolved = event.actions?.stateDelta?.unresolved ?? run.unresolved;
  }
  return runs;
}

export const isWriting = (steps) => WRITING.some((name) => steps.get(name) === "running");

export function researchers(steps, live) {
  const items = [...steps].map(([name, told]) => {
    const status = told === "running" && !live ? "interrupted" : told;
    const mark = status === "running" ? h("span.spinner") : icon(SYMBOLS[status] ?? "minus");
    return h(
      `li.${toneOf(status)}`,
      h("span.emblem", mark),
      h("div", h("strong", t(name)), " ", h("small", t(status))),
    );
  });
  return h("ul.researchers", { "aria-label": t("research") }, items);
}
