import { button, h, notice } from "../../kit.js";
import { svg } from "../../lib/dom.js";
import { icon } from "../../lib/icons.js";
import { markdown } from "../../lib/markdown.js";
import { badge } from "../../lib/widgets.js";
import { t, toneOf } from "./texts.js";

const BAND_TONES = { low: "good", medium: "warn", high: "bad", critical: "bad" };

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

function check([name, { status, points, facts, gaps }]) {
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
  );
}

function written(summary) {
  const byModel = summary.origin === "model";
  return [
    byModel && !summary.approved && notice("bad", t("unapproved", summary)),
    byModel ? markdown(summary.text) : h("p.said", summary.text),
    summary.model_error && h("p.hint", t("modelFailed", summary)),
    (!byModel || summary.approved) && h("p.hint", t(byModel ? "approved" : "template")),
  ];
}

function changed(changes) {
  const lines = [
    ...Object.entries(changes.statuses).map(
      ([name, { before, after }]) => `${t(name)} · ${t(before)} → ${t(after)}`,
    ),
    ...changes.added.map((each) => t("added", each)),
    ...changes.removed.map((each) => t("removed", each)),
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
export function reportCard(report, save) {
  const { risk, checks, supplier, summary, changes, fictional, date } = report;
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
        gaps.map(({ text }) => h("p", text)),
      ),
    written(summary),
    changes && changed(changes),
    h("div", Object.entries(checks).map(check)),
    risk.points > risk.score && h("p.hint", t("capped", risk)),
    save &&
      h(
        "div.actions",
        ["html", "md"].map((format) => button("", () => save(format), icon("download"), t(format))),
      ),
    !fictional && h("p.hint", t("credit")),
  );
}
