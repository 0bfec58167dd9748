// The plain view, for agents that bring none: messages, files, and the tools that a client may call.

import { path, request } from "../api/client.js";
import { h, whenChanged } from "../lib/dom.js";
import { texts } from "../lib/language.js";
import { field, filePicker, form, options, saveAs } from "../lib/widgets.js";
import { introduction } from "../shell/entries.js";
import { uploadList } from "./uploads.js";

const t = texts({
  title: ["Talk to {name}", "Parlez à {name}"],
  lead: [
    "Write below. The conversation is kept, so you can leave and come back to it.",
    "Écrivez ci-dessous. La conversation est conservée : vous pouvez la quitter et y revenir.",
  ],
  tool: ["Tool", "Outil"],
  args: ["Arguments, as JSON", "Arguments, en JSON"],
  notJson: ["Write a JSON object, between braces.", "Écrivez un objet JSON, entre accolades."],
  call: ["Call", "Appeler"],
  files: ["Files", "Fichiers"],
  choose: ["Give the agent a file", "Donner un fichier à l’agent"],
  drop: ["Choose it, or drop it here", "Choisissez-le, ou déposez-le ici"],
});

function objectIn(text) {
  try {
    const value = JSON.parse(text.trim() || "{}");
    return typeof value === "object" && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}

function toolForm(conversation) {
  const oninput = () => args.setCustomValidity(objectIn(args.value) ? "" : t("notJson"));
  const args = h("input.code", { placeholder: "{}", spellcheck: "false", oninput });
  const tool = h("select", options(conversation.app.clientTools.map((name) => [name, name])));
  const call = () => conversation.call(tool.value, objectIn(args.value));
  return form(
    ".fields",
    call,
    field(t("tool"), tool),
    field(t("args"), args),
    h("button.primary", t("call")),
  );
}

async function saveArtifact(conversation, name) {
  const { inlineData, text } = await request(`${conversation.path}/${path("artifacts", name)}`);
  const base64 = inlineData?.data.replaceAll("-", "+").replaceAll("_", "/");
  const content = inlineData
    ? Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))
    : (text ?? "");
  saveAs(name, new Blob([content], { type: "application/octet-stream" }));
}

export function chatView(conversation) {
  const { app } = conversation;
  const uploads = uploadList(conversation, { save: (name) => saveArtifact(conversation, name) });
  const reload = whenChanged(uploads.load);
  return {
    intro: () => ({ draw: () => introduction(t("title", app), t("lead")) }),
    modes: [
      app.clientTools.length > 0 && { label: t("tool"), node: toolForm(conversation) },
      app.takesFiles && {
        label: t("files"),
        node: h("div", uploads.node, filePicker(t("choose"), t("drop"), uploads.add)),
      },
    ].filter(Boolean),
    update: () =>
      reload(
        conversation.events.flatMap((event) => Object.entries(event.actions?.artifactDelta ?? {})),
      ),
  };
}
