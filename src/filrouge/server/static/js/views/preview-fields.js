// The preview's fields. Each shows what was detected, until the user chooses something else.

import { h } from "../lib/dom.js";
import { field, options } from "../lib/widgets.js";
import { t } from "./preview-texts.js";

const WORKBOOKS = ["xlsx", "xls", "ods"];
const ENCODINGS = "utf-8 cp1252 mac_roman cp850 iso-8859-15 cp1250 cp1251 utf-16".split(" ");
const DELIMITERS = { ",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space" };
const MARKS = { ".": "point", ",": "comma" };
const ORDERS = { dmy: "dmy", mdy: "mdy" };
// After one of these the columns are other ones, so what was said of them no longer holds.
const RESHAPING = ["encoding", "delimiter", "sheet", "headerRow", "row_names"];

const worded = (keys) => Object.entries(keys).map(([value, key]) => [value, t(key)]);
const same = (values) => values.map((value) => [value, value]);

export function queryOf({ columns, choices, skipRows = "", ...others }) {
  const json = (pairs) => (Object.keys(pairs).length ? JSON.stringify(pairs) : "");
  const lines = (skipRows.match(/\d+/g) ?? []).join(",");
  return { ...others, skipRows: lines, columns: json(columns), choices: json(choices) };
}

function select(key, pairs, value, onchange) {
  const node = h("select", { "data-key": key, onchange: () => onchange(node.value) }, options(pairs));
  node.value = value ?? "";
  return node;
}

function input(key, attributes, value, onchange) {
  const changed = () => node.reportValidity() && onchange(node.value);
  const node = h("input", { ...attributes, "data-key": key, onchange: changed });
  node.value = value ?? "";
  return node;
}

function marked(label, control, flagged) {
  const node = field(label, control);
  node.classList.toggle("flagged", flagged);
  return node;
}

function setter({ account, chosen, changed }, target, name) {
  return (value) => {
    if (value === "") delete target[name];
    else target[name] = value;
    if (RESHAPING.includes(name)) {
      chosen.columns = {};
      for (const choice of account?.choices ?? [])
        if (choice.position) delete chosen.choices[choice.name];
    }
    changed();
  };
}

/** Gives the node, and each field's label by the option that a message names. */
export function optionFields(state) {
  const { chosen, named } = state;
  const account = state.account ?? { format: "csv", other_sheets: [], choices: [] };
  const [labels, fields] = [{}, []];
  const add = (option, label, control) => {
    labels[option] = label;
    fields.push(marked(label, control, named.has(option)));
  };
  const pick = (option, name, pairs) => {
    const detected = !chosen[name] && account[option];
    const found = pairs.find(([value]) => value === detected)?.[1] ?? detected;
    const automatic = ["", found ? t("detected", { found }) : t("automatic")];
    const control = select(name, [automatic, ...pairs], chosen[name], setter(state, chosen, name));
    add(option, t(name), control);
  };
  const type = (option, name, attributes) =>
    add(option, t(name), input(name, attributes, chosen[name], setter(state, chosen, name)));

  const isWorkbook = WORKBOOKS.includes(account.format);
  if (isWorkbook) pick("sheet", "sheet", same([account.sheet, ...account.other_sheets].filter(Boolean)));
  else if (account.format !== "parquet") pick("encoding", "encoding", same(ENCODINGS));
  if (account.format === "csv") pick("delimiter", "delimiter", worded(DELIMITERS));
  if (isWorkbook || account.format === "csv") {
    const found = account.header_row === 0 ? t("noHeader") : account.header_row;
    const placeholder = found ? t("detected", { found }) : t("automatic");
    type("header_row", "headerRow", { type: "number", min: 0, max: 1e6, placeholder });
    type("skip_row", "skipRows", { pattern: "[\\d,; ]*", maxlength: 1000 });
  }
  if (isWorkbook || ["csv", "jsonl", "parquet"].includes(account.format)) {
    pick("decimal", "decimal", worded(MARKS));
    pick("date_order", "dateOrder", worded(ORDERS));
  }
  for (const { name, label, values } of account.choices.filter((each) => !each.position)) {
    const [value, set] = [chosen.choices[name], setter(state, chosen.choices, name)];
    const control = values.length
      ? select(name, [["", t("automatic")], ...values], value, set)
      : input(name, { maxlength: 200, placeholder: t("automatic") }, value, set);
    add(name, label, control);
  }
  const accents = account.accented && h("p.hint", t("accents", { word: account.accented }));
  return { labels, node: h("section", h("h3", t("options")), h("div.settings", fields), accents) };
}

/** For each column, the field that it holds, or else the application's choice about it. */
export function columnFields(state) {
  const { account, chosen, named, changed } = state;
  const hasAny = account?.fields.length || account?.columns.some((column) => column.taken_for);
  if (!hasAny || !account.columns.length) return { labels: {} };
  const choices = new Map(account.choices.map((choice) => [choice.position, choice]));
  const fields = account.fields.map(({ name, label }) => [name, label]);

  function control({ position, taken_for: taken, label }) {
    const [key, choice] = [`column-${position}`, choices.get(position)];
    if (choice) {
      const value = chosen.choices[choice.name];
      const automatic = ["", label && !value ? t("detected", { found: label }) : t("automatic")];
      const set = setter(state, chosen.choices, choice.name);
      return select(key, [automatic, ...choice.values], value, set);
    }
    if (!fields.length) return h("output", label ?? "–");
    const said = Object.keys(chosen.columns).find((name) => chosen.columns[name] === `#${position}`);
    const held = said ?? taken;
    const own = held && !fields.some(([name]) => name === held) ? [[held, label]] : [];
    const assign = (name) => {
      if (held && !own.length) chosen.columns[held] = "";
      if (fields.some(([known]) => known === name)) chosen.columns[name] = `#${position}`;
      changed();
    };
    return select(key, [["", t("unused")], ...own, ...fields], held, assign);
  }

  const asked = named.has("column");
  const each = account.columns.map((column) =>
    marked(column.header || t("column", column), control(column), asked && !column.taken_for),
  );
  return {
    labels: { column: t("columns"), type: t("columns") },
    node: h("section", h("h3", t("columns")), h("div.settings", each)),
  };
}
