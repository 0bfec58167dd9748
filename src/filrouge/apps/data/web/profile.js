import { button, h, notice, table } from "../../kit.js";
import { figure, shorten } from "../../lib/format.js";
import { written } from "./numbers.js";
import { saveButtons } from "./saving.js";
import { t } from "./texts.js";

const FIGURES = {
  missing: ["missing"],
  distinct: ["distinct"],
  range: ["min", "max"],
  mean: ["mean"],
  sum: ["sum"],
};
const SPREAD = ["q1", "median", "q3", "std", "outliers"];
const COUNTS = ["missing", "distinct", "outliers"];
// A notice ends with the command's flags, which the page does not have.
const FLAGS = / (See|Voir) --.*$/;

/** Four digits may be a year, and an identifier is no quantity. */
function statistic(column, key, { identifier, month } = {}) {
  if (COUNTS.includes(key)) return written(column[key]);
  if (month) return (column[key] ?? "").slice(0, 7);
  const groupedFrom = identifier ? Infinity : 10_000;
  return written(column[key], { groupedFrom, computed: key === "mean" || key === "std" });
}

function values({ histogram, top }) {
  if (!histogram) {
    const common = (top ?? []).slice(0, 2);
    return common.map(({ value, count }) =>
      h("small.common", { title: value }, `${shorten(String(value), 15)} (${figure(count)})`),
    );
  }
  const bars = histogram.map((count) => h("i", { "--share": count / Math.max(...histogram) }));
  return h(
    "span.bins",
    { role: "img", "aria-label": t("bins", { counts: histogram.join(", ") }) },
    bars,
  );
}

function row(column, choices = {}) {
  const kind = ["identifier", "month"].find((key) => choices[key]) ?? column.type;
  const type = [t(kind), choices.unit].filter(Boolean).join(" ");
  const cell = (key) => h("span", { title: column[key] }, statistic(column, key, choices));
  const figures = Object.values(FIGURES).map((names) => names.map(cell));
  return [
    h("div.column", h("strong", column.name), " ", h("small", type)),
    values(column),
    ...figures,
  ];
}

function spread({ columns = [], correlations = [] }) {
  const quantities = columns.filter(({ median }) => (median ?? null) !== null);
  const pair = ({ columns, r, rows }) => {
    const short = Number(r.toFixed(3));
    return [columns.join(" ~ "), `${short === r ? "" : "≈"}${written(short)}`, written(rows)];
  };
  return [
    quantities.length > 0 &&
      table(
        ["column", ...SPREAD].map((key) => t(key)),
        quantities.map((column) => [column.name, ...SPREAD.map((key) => statistic(column, key))]),
        [false, ...SPREAD.map(() => true)],
      ),
    correlations.length > 0 &&
      table(
        ["correlations", "pearson", "pairedRows"].map((key) => t(key)),
        correlations.map(pair),
        [false, true, true],
      ),
  ];
}

function otherSheets(conversation, reveal, { name: dataset, read_as: choices }) {
  const open = (sheet) => async () =>
    (await conversation.call("open_sheet", { dataset, sheet })) && reveal();
  const buttons = (choices?.other_sheets ?? []).map((sheet) =>
    button(".plain", { "aria-label": t("openSheet", { sheet }) }, open(sheet), shorten(sheet, 40)),
  );
  return buttons.length > 0 && h("div.offers", h("small", t("openAlso")), buttons);
}

function readAs({ format, encoding, delimiter, sheet }) {
  const choices = [
    format,
    encoding,
    sheet,
    delimiter && (delimiter === "\t" ? t("tab") : `“${delimiter}”`),
  ];
  return t("readAs", { choices: choices.filter(Boolean).join(" · ") });
}

/** A dataset that was only described has a shape, and no columns. */
export function profileCard(conversation, reveal, profile) {
  const { name, table: tableName, columns, notices = [], read_as: choices } = profile;
  const counts = ["rows", "column_count", "cells", "duplicate_rows"].filter(
    (key) => key in profile,
  );
  const headers = ["column", "values", ...Object.keys(FIGURES)].map((key) => t(key));
  const numeric = headers.map((_, index) => index > 1);
  return h(
    "section.card.profile",
    { "aria-label": t("profileOf", profile) },
    h("header", h("h2", name), tableName && h("p.hint", t("inSql"), " ", h("code", tableName))),
    h(
      "dl.stats",
      counts.map((key) => h("div", h("dt", t(key)), h("dd", figure(profile[key])))),
    ),
    notices.length > 0 &&
      notice(
        "warn",
        notices.map((text) => h("p", text.replace(FLAGS, ""))),
      ),
    otherSheets(conversation, reveal, profile),
    columns &&
      table(
        headers,
        columns.map((column) => row(column, choices.columns[column.name])),
        numeric,
      ),
    spread(profile),
    choices && h("p.hint", readAs(choices)),
    tableName && saveButtons(conversation, t("saveTable"), tableName, { dataset: name }),
  );
}
