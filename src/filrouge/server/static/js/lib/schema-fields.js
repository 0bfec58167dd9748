// A form's fields, drawn from a JSON Schema. What has no control of its own is written as JSON.

import { h } from "./dom.js";
import { lang, texts } from "./language.js";
import { field, options } from "./widgets.js";

const t = texts({
  choose: ["Choose…", "Choisir…"],
  yes: ["Yes", "Oui"],
  no: ["No", "Non"],
  asJson: ["{label}, as JSON", "{label}, en JSON"],
  optional: ["{label} (optional)", "{label} (facultatif)"],
  notJson: ["This is not valid JSON.", "Ce n’est pas du JSON valide."],
  notNumber: [
    "Write a number such as 1250.5, with no separator of thousands.",
    "Écrivez un nombre comme 1250,5, sans séparateur de milliers.",
  ],
  notWhole: ["Write a whole number, in digits only.", "Écrivez un nombre entier, en chiffres."],
  tooLong: ["This number has too many digits.", "Ce nombre a trop de chiffres."],
  least: ["The least is {limit}.", "Le minimum est {limit}."],
  most: ["The most is {limit}.", "Le maximum est {limit}."],
});

/** Follows a reference within the schema, and takes "this or null" for "this". */
function resolved(schema, root, depth = 0) {
  if (depth > 8 || schema?.constructor !== Object) return {};
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  const choices = (anyOf ?? oneOf ?? allOf ?? []).filter((each) => each.type !== "null");
  const inner = $ref?.startsWith("#/")
    ? $ref
        .split("/")
        .slice(1)
        .reduce((node, name) => node?.[name], root)
    : choices.length === 1 && choices[0];
  const types = [own.type].flat().filter((type) => type && type !== "null");
  if (own.type) own.type = types.length === 1 ? types[0] : "several";
  return { ...resolved(inner, root, depth + 1), ...own };
}

/** Not `type=number`, in which a browser may drop a comma and read 1,5 as 15. */
function numberIn(text, { type, minimum, maximum }) {
  const written = lang === "fr" ? text.replace(",", ".").replace(/(?<=\d)\s(?=\d{3})/g, "") : text;
  if (type === "integer" && !/^-?\d+$/.test(written)) throw new Error(t("notWhole"));
  if (!/^-?(\d+\.?\d*|\.\d+)$/.test(written)) throw new Error(t("notNumber"));
  const value = Number(written);
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new Error(t("tooLong"));
  if (value < minimum) throw new Error(t("least", { limit: minimum }));
  if (value > maximum) throw new Error(t("most", { limit: maximum }));
  return value;
}

function jsonIn(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(t("notJson"));
  }
}

/** A control, how to read its text, and how to write a value in it. */
function controlFor(schema) {
  const { type, format, maxLength, minLength } = schema;
  const choices = schema.enum ?? (type === "boolean" ? [true, false] : null);
  if (choices) {
    const name = (value) => (typeof value === "boolean" ? t(value ? "yes" : "no") : String(value));
    const pairs = choices.map((value) => [JSON.stringify(value), name(value)]);
    return [h("select", options([["", t("choose")], ...pairs])), JSON.parse, JSON.stringify];
  }
  if (type === "number" || type === "integer") {
    const write = (value) => String(value).replace(".", lang === "fr" ? "," : ".");
    return [h("input", { inputmode: "decimal" }), (text) => numberIn(text, schema), write];
  }
  if (type !== "string")
    return [h("textarea.code", { spellcheck: "false" }), jsonIn, JSON.stringify];
  const limits = { maxlength: maxLength, minlength: minLength };
  const isTyped = ["date", "email"].includes(format);
  return [
    isTyped ? h("input", { type: format }) : h("textarea", { rows: 1, ...limits }),
    String,
    String,
  ];
}

function oneField(name, schema, required, initial = schema.default) {
  const [control, parse, write] = controlFor(schema);
  const [isText, isSet] = [parse === String, (initial ?? null) !== null];
  control.value = isSet ? write(initial) : "";
  control.required = required && initial !== "";
  const untouched = control.value;
  const read = () => {
    if (isSet && control.value === untouched) return initial;
    const text = control.value.trim();
    return text ? parse(text) : isSet && isText ? "" : undefined;
  };
  control.oninput = () => {
    try {
      read();
      control.setCustomValidity("");
    } catch (error) {
      control.setCustomValidity(error.message);
    }
  };
  let label = String(schema.title ?? name);
  if (parse === jsonIn) label = t("asJson", { label });
  if (!required) label = t("optional", { label });
  const help = schema.description && h("p.hint", String(schema.description));
  return { node: h("div", field(label, control), help), read };
}

/**
 * Gives `{nodes, read}`. `label` names a value that is not an object.
 * `values` fills the fields in, and then none of them may be emptied.
 */
export function schemaFields(root, label, values) {
  const schema = resolved(root, root);
  const properties = Object.entries(schema.properties ?? {});
  if (!properties.length) {
    const { node, read } = oneField(label, { ...schema, title: label }, true);
    return { nodes: [node], read };
  }
  const isRequired = (name) =>
    values ? values[name] !== null : Boolean(schema.required?.includes(name));
  const fields = properties.map(([name, each]) => [
    name,
    oneField(name, resolved(each, root), isRequired(name), values?.[name]),
  ]);
  return {
    nodes: fields.map(([, { node }]) => node),
    read: () => Object.fromEntries(fields.map(([name, { read }]) => [name, read()])),
  };
}
