import { h, notice, table } from "../../kit.js";
import { figure, shorten } from "../../lib/format.js";
import { t } from "./texts.js";

const FIGURES = {
  missing: ["missing"],
  distinct: ["distinct"],
  range: ["min", "max"],
  mean: ["mean"],
  sum: ["sum"],
};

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

function row(column, { identifier, unit } = {}) {
  const type = [t(identifier ? "identifier" : column.type), unit].filter(Boolean).join(" ");
  const cell = (name) => {
    const text = figure(
      column[name],
      name === "mean" ? { maximumSignificantDigits: 6 } : undefined,
    );
    return h("span", { title: text }, shorten(text, 22));
  };
  const figures = Object.values(FIGURES).map((names) => names.map(cell));
  return [
    h("div.column", h("strong", column.name), " ", h("small", type)),
    values(column),
    ...figures,
  ];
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
export function profileCard(profile) {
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
        notices.map((text) => h("p", text)),
      ),
    columns &&
      table(
        headers,
        columns.map((column) => row(column, choices.columns[column.name])),
        numeric,
      ),
    choices && h("p.hint", readAs(choices)),
  );
}
