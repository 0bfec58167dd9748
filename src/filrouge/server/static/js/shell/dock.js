// The controls under the thread: a message box if there is a model, and the view's own forms.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { inTab } from "../lib/stored.js";
import { button, form } from "../lib/widgets.js";

const t = texts({
  message: ["Message", "Message"],
  write: ["Write a message…", "Écrivez un message…"],
  send: ["Send", "Envoyer"],
  modes: ["What to do", "Que faire"],
});

/** A text area that grows, and whose draft outlives a reload. */
export function draftArea(conversation, name, attributes, submits) {
  const draft = () => `${conversation.exists ? conversation.path : conversation.userPath} ${name}`;
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !submits(event)) return;
    event.preventDefault();
    area.form.requestSubmit();
  };
  const oninput = () => inTab.set(draft(), area.value || null);
  const area = h(
    "textarea",
    { name, rows: 1, ...attributes, onkeydown, oninput },
    inTab.get(draft()),
  );
  return area;
}

function composer(conversation) {
  const naming = { "aria-label": t("message"), placeholder: t("write") };
  const area = draftArea(conversation, "message", naming, (event) => !event.shiftKey);
  const send = () => {
    const text = area.value.trim();
    if (!text || conversation.busy) return;
    area.value = "";
    area.dispatchEvent(new Event("input"));
    conversation.send(text);
  };
  const submit = h("button.primary.round", { "aria-label": t("send") }, icon("send"));
  const update = () => submit.setAttribute("aria-disabled", conversation.busy > 0);
  return { label: t("message"), node: form(".bar", send, area, submit), update };
}

/** A mode is `{label, node}`. While the view has a `preferredMode()`, that one is shown first. */
export function dock(conversation, view) {
  const chats = view.chats ?? conversation.app.hasModel;
  const modes = [...(chats ? [composer(conversation)] : []), ...(view.modes ?? [])];
  const saved = `${conversation.userPath} mode`;
  const tabs = modes.map((mode) => button(".tab", () => pick(mode), mode.label));
  let preferred = view.preferredMode?.();

  function choose(chosen) {
    modes.forEach((mode, index) => {
      mode.node.hidden = mode !== chosen;
      tabs[index].setAttribute("aria-pressed", mode === chosen);
    });
  }

  function pick(mode) {
    choose(mode);
    inTab.set(saved, modes.indexOf(mode));
  }

  function update() {
    const now = view.preferredMode?.();
    if (now !== preferred) choose(now ?? modes[0]);
    preferred = now;
    for (const mode of modes) mode.update?.();
  }

  choose(preferred ?? modes[inTab.get(saved)] ?? modes[0]);
  const switcher =
    modes.length > 1 && h("div.tabs", { role: "group", "aria-label": t("modes") }, tabs);
  return {
    node: h(
      "div.dock",
      { hidden: !modes.length },
      switcher,
      modes.map((mode) => mode.node),
    ),
    update,
  };
}
