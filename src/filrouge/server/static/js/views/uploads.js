// The files that a conversation has received.

import { request } from "../api/client.js";
import { h, redraw } from "../lib/dom.js";
import { fileSize } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { texts } from "../lib/language.js";
import { iconButton } from "../lib/widgets.js";
import { announce, showProblem } from "../shell/notices.js";
import { previewFile } from "./preview.js";

const t = texts({
  received: ["{name} is uploaded.", "{name} est importé."],
  save: ["Download {name}", "Télécharger {name}"],
});

/** `save(name)`, if given, downloads one. With `previews`, the user first sees how it is read. */
export function uploadList(conversation, { nameOfKind = () => "", save, previews }) {
  const node = h("ul.files");

  function item({ name, size, kind }) {
    const details = [nameOfKind(kind), fileSize(size)].filter(Boolean).join(" · ");
    const saving =
      save && iconButton("download", t("save", { name }), () => save(name).catch(showProblem));
    return h("li", icon("file"), h("div", h("span", name), h("small", details)), saving);
  }

  async function load() {
    if (!conversation.exists) return;
    await request(`${conversation.path}/uploads`).then(
      (files) => redraw(node, files.map(item)),
      showProblem,
    );
  }

  async function add(file, given) {
    const { options, refusal } = previews
      ? await previewFile(conversation, file, given)
      : { options: given ?? {} };
    if (refusal) showProblem({ code: "invalid_input", message: refusal });
    if (!options) return false;
    if (!(await conversation.upload(file, options))) return false;
    announce(t("received", file));
    await load();
    return true;
  }

  return { node, load, add };
}
