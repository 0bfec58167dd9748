import * as kit from "../../kit.js";

const { h } = kit;
const t = kit.texts({
  list: ["Your books", "Vos livres"],
  lead: ["Note what you want to read.", "Notez ce que vous voulez lire."],
  title: ["Title", "Titre"],
  add: ["Add", "Ajouter"],
  file: ["Import", "Importer"],
  hint: ["A CSV or xlsx file with a title column", "Un fichier CSV ou xlsx avec une colonne titre"],
});

function view(conversation) {
  const list = h("ul.books");
  const draw = (titles) =>
    kit.redraw(
      list,
      titles.map((title) => h("li", title)),
    );
  const load = () => kit.request(`${conversation.userPath}/titles`).then(draw, kit.showProblem);
  const loadOnChange = kit.whenChanged(load);

  async function add(data) {
    const result = await conversation.call("add_book", { title: data.get("title") });
    if (kit.unlessRefused(result)) adding.reset();
  }
  const input = h("input", { name: "title", "aria-label": t("title"), placeholder: t("title") });
  const adding = kit.form(".bar", add, input, h("button.primary", t("add")));

  async function upload(file) {
    const { options, refusal } = await kit.previewFile(conversation, file);
    if (refusal) kit.showProblem({ code: "invalid_input", message: refusal });
    return options && conversation.upload(file, options);
  }

  return {
    intro: () => ({ draw: () => kit.introduction(t("list"), t("lead")) }),
    modes: [
      { label: t("add"), node: adding },
      {
        label: t("file"),
        node: kit.filePicker(t("file"), t("hint"), upload),
      },
    ],
    panel: h("section", { "aria-label": t("list") }, h("h2", t("list")), list),
    panelName: t("list"),
    update: () => loadOnChange(conversation.done),
  };
}

export default {
  title: ["Reading list", "Liste de lecture"],
  purpose: ["Keep the books that you want to read.", "Gardez les livres que vous voulez lire."],
  icon: "M12 6c-2-2-6-2-8-1v14c2-1 6-1 8 1 2-2 6-2 8-1V5c-2-1-6-1-8 1v14",
  style: "style.css",
  view,
};
