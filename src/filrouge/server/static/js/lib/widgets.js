// The controls that several views share.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { texts } from "./language.js";

const t = texts({ keep: ["Keep it", "Conserver"], cancel: ["Cancel", "Annuler"] });

/** A second press does nothing until the first has ended. `disabled` would drop the focus. */
async function once(node, work) {
  if (node.getAttribute("aria-busy")) return;
  node.setAttribute("aria-busy", "true");
  try {
    await work();
  } finally {
    node.removeAttribute("aria-busy");
  }
}

/** `button(".primary", {…}, action, "Label")`; the attributes are optional. */
export function button(classes, ...rest) {
  const attributes = typeof rest[0] === "function" ? {} : rest.shift();
  const [action, ...label] = rest;
  const onclick = () => once(node, action);
  const node = h(`button${classes}`, { type: "button", ...attributes, onclick }, label);
  return node;
}

export function iconButton(name, label, action, attributes = {}) {
  return button(".round", { "aria-label": label, title: label, ...attributes }, action, icon(name));
}

/** `action` gets the form's `FormData`. */
export function form(classes, action, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    once(node, () => action(new FormData(node)));
  };
  const node = h(`form${classes}`, { onsubmit, autocomplete: "off" }, children);
  return node;
}

export const field = (label, control) => h("label.field", h("span", label), control);

/** From `[value, label]` pairs. */
export const options = (pairs) => pairs.map(([value, label]) => h("option", { value }, label));

export const badge = (tone, ...label) => h(`span.badge.${tone}`, label);

export const notice = (tone, ...content) =>
  h(`div.notice.${tone}`, icon(tone === "good" ? "check" : "alert"), h("div", content));

/** `numeric` says which columns are aligned to the right. */
export function table(headers, rows, numeric = []) {
  const cell = (tag, attributes) => (content, index) =>
    h(numeric[index] ? `${tag}.number` : tag, attributes, content);
  const head = h("thead", h("tr", headers.map(cell("th", { scope: "col" }))));
  const body = h(
    "tbody",
    rows.map((row) => h("tr", row.map(cell("td", {})))),
  );
  return h("div.table", { tabindex: 0 }, h("table", head, body));
}

/** A place to choose or drop files. They go to `receive` in turn, until it refuses one. */
export function filePicker(label, hint, receive) {
  const take = async (files) => {
    zone.setAttribute("aria-busy", "true");
    for (const file of files) if (!(await receive(file))) break;
    zone.removeAttribute("aria-busy");
  };
  const onchange = () => {
    take([...input.files]);
    input.value = ""; // or the same file could not be chosen again
  };
  const input = h("input.unseen", { type: "file", multiple: true, onchange });
  const ondrop = (event) => {
    event.preventDefault();
    take([...event.dataTransfer.files]);
  };
  const words = h("span", h("strong", label), h("small", hint));
  const dropping = { ondrop, ondragover: (event) => event.preventDefault() };
  const zone = h("label.picker", dropping, input, icon("upload"), words);
  return zone;
}

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Resolves, once it is closed, to the text that it was closed with. */
function showDialog(heading, content) {
  return new Promise((resolve) => {
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
    const close = (value) => dialog.close(value);
    const dialog = h(
      "dialog",
      { "aria-label": heading, onclose },
      h("h2", heading),
      content(close),
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** Resolves to whether the user agreed to something that cannot be undone. */
export async function confirmed(question, detail, agreement) {
  const answer = await showDialog(question, (close) => [
    h("p", detail),
    h(
      "div.actions",
      button("", () => close(""), t("keep")),
      button(".danger", () => close("yes"), agreement),
    ),
  ]);
  return answer === "yes";
}

/** Resolves to a line of text, which is empty if the user gave up. */
export function askedFor(heading, label, value, maxlength, agreement) {
  const input = h("input", {
    value: value.slice(0, maxlength),
    maxlength,
    required: true,
    pattern: ".*\\S.*",
  });
  const answer = showDialog(heading, (close) =>
    form(
      ".stack",
      () => close(input.value.trim()),
      field(label, input),
      h(
        "div.actions",
        button("", () => close(""), t("cancel")),
        h("button.primary", agreement),
      ),
    ),
  );
  input.select();
  return answer;
}
