import { button, h, notice, table } from "../../kit.js";
import { svg } from "../../lib/dom.js";
import { icon } from "../../lib/icons.js";
import { markdown } from "../../lib/markdown.js";
import { badge } from "../../lib/widgets.js";
import { BAND_TONES, t, toneOf } from "./texts.js";

function gauge(risk) {
  const arc = { d: "M21 91a46 46 0 1 1 70 0", pathLength: 100 };
  return svg(
    `svg.gauge.${BAND_TONES[risk.band]}`,
    { viewBox: "0 8 112 92", role: "img", "aria-label": t("score", risk) },
    svg("path", arc),
    risk.score > 0 && svg("path.filled", { ...arc, "stroke-dasharray": `${risk.score} 200` }),
    svg("text.figure", { x: 56, y: 70 }, risk.score),
    svg("text", { x: 56, y: 88 }, "/ 100"),
  );
}

function fact({ text, source, date, url, points }) {
  const linked = /^https?:\/\//.test(url);
  const from = linked
    ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, t(source) || url)
    : t(source);
  return h(
    "li",
    h("div", h("p", text), h("small", from, from && date && " · ", date)),
    points > 0 && h("b", `+${points}`),
  );
}

function need({ name, state, read, unusable }) {
  const sources = read.map(({ source, date }) => `${t(source)} (${date || t("noDate")})`);
  const absent = state === "not_given" ? t("notGiven") : "–";
  return [t(name), sources.join("; ") || absent, unusable.join(" ")];
}

export const amountsTable = ({ amounts }) =>
  table(
    [t("item"), t("amount"), t("source")],
    amounts.map(({ cells }) => cells),
    [false, true],
  );

function check([name, { status, points, facts, gaps, needs = [] }]) {
  return h(
    "details.check",
    { open: status === "flagged" },
    h(
      "summary",
      h("strong", t(name)),
      badge(toneOf(status), t(status)),
      h("small", t("points", { points })),
    ),
    h("ul", [...gaps, ...facts.toSorted((a, b) => b.points - a.points)].map(fact)),
    needs.length > 0 && table([t("needed"), t("readFrom"), t("unusable")], needs.map(need)),
  );
}

/** The template's text leads, whatever a model has written. */
function written({ lead, text, origin, approved, ...summary }, isWriting) {
  const isAlone = approved === null && !isWriting;
  const first = lead || (origin === "template" && text);
  return [
    first && [h("p.said", first), h("p.hint", t(isAlone ? "template" : "templateFirst"))],
    isWriting && h("p.hint", t("writing")),
    summary.model_error && h("p.hint", t("modelFailed", summary)),
    approved && [h("h3.eyebrow", t("byModel")), markdown(text), h("p.hint", t("approved"))],
  ];
}

function annex({ approved, draft, text, critique, model_error: error }) {
  return (
    approved === false &&
    h(
      "details.check",
      h("summary", h("strong", t("annex"))),
      notice("bad", t("unapproved", { critique: critique || error })),
      h("p.said", draft ?? text),
    )
  );
}

const unchecked = (changes) =>
  Object.values(changes?.unchecked ?? {})
    .flat()
    .map((each) => t("earlierFlag", each));

function changed(changes, { score }) {
  const notRead = changes.not_read ?? [];
  const isBlind = notRead.length + unchecked(changes).length > 0;
  const lines = [
    ...(isBlind && score < changes.previous_score ? [t("noImprovement")] : []),
    ...Object.entries(changes.statuses).map(
      ([name, { before, after }]) => `${t(name)} · ${t(before)} → ${t(after)}`,
    ),
    ...changes.added.map((each) => t("added", each)),
    ...unchecked(changes),
    ...changes.removed.map((each) => t("removed", each)),
    ...notRead.map((text) => t("notThisTime", { text })),
  ];
  const list = lines.length
    ? h(
        "ul",
        lines.map((line) => h("li", line)),
      )
    : h("p", t("unchanged"));
  return h("div.prose", h("h3.eyebrow", t("changes", changes)), list);
}

/** `save(format)` is given for the latest report, the only one that the server has as a file. */
export function reportCard(report, save, isWriting) {
  const { risk, checks, supplier, summary, changes, fictional, date, accounts } = report;
  const warnings = Object.values(checks).flatMap(({ facts }) => facts.filter((f) => f.warns));
  const gaps = Object.values(checks).flatMap((each) => each.gaps);
  const number = supplier.siret
    ? `SIRET ${supplier.siret}`
    : supplier.siren && `SIREN ${supplier.siren}`;
  const identity = h(
    "div",
    h("p.eyebrow", number && `${number} · `, h("time", date)),
    h("h2", supplier.name),
    badge(BAND_TONES[risk.band], t(risk.band)),
  );
  return h(
    "section.card.report",
    { "aria-label": t("report") },
    fictional && notice("neutral", t("fictional")),
    h("header", identity, gauge(risk)),
    gaps.length > 0 &&
      notice(
        "warn",
        h("strong", t("gaps")),
        [...gaps.map(({ text }) => text), ...unchecked(changes)].map((text) => h("p", text)),
      ),
    warnings.length > 0 &&
      notice(
        "warn",
        warnings.map(({ text }) => h("p", text)),
      ),
    written(summary, isWriting),
    changes && changed(changes, risk),
    h(
      "div",
      Object.entries(checks).map(check),
      accounts &&
        h(
          "details.check",
          h("summary", h("strong", t("amounts", accounts))),
          amountsTable(accounts),
        ),
      annex(summary),
    ),
    risk.points > risk.score && h("p.hint", t("capped", risk)),
    save &&
      h(
        "div.actions",
        ["html", "md"].map((format) => button("", () => save(format), icon("download"), t(format))),
      ),
    !fictional && h("p.hint", t("credit")),
  );
}
