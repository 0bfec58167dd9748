import { button, h, introduction, notice, redraw, whenChanged } from "../../kit.js";
import { stepsOf } from "../../api/steps.js";
import { icon } from "../../lib/icons.js";
import { confirmed, iconButton } from "../../lib/widgets.js";
import { unlessDirect } from "../../shell/entries.js";
import { openedIn, plotForm, sqlForm, uploadForm } from "./forms.js";
import { profileCard } from "./profile.js";
import { plotCard, plotTitle, queryCard, rowsTold } from "./results.js";
import { t } from "./texts.js";

// A reply quotes the first rows of a result, which the card above it shows better.
const QUOTED_TABLE = /\n\n▸ .*\n```\n[^`]*```/g;

export function dataView(conversation, reveal) {
  const [upload, list] = [uploadForm(conversation, reveal), h("ul.files")];

  function entryOf(step) {
    const { id: key, name, result, direct } = step;
    if (step.text && step.author !== "user")
      return unlessDirect({ ...step, text: step.text.replace(QUOTED_TABLE, "") });
    // A model's failed call is folded away, since it usually mends it.
    if (!result || result.interrupted || (result.error && !direct)) return unlessDirect(step);
    if (name === "query") {
      const draw = () => queryCard(conversation, step);
      return { key, spoken: result.error ?? rowsTold(result), draw };
    }
    if (result.error) return { key, spoken: result.error, draw: () => notice("bad", result.error) };
    if (name === "plot")
      return { key, spoken: plotTitle(result), draw: () => plotCard(conversation, result) };
    if (name === "dataset_profile" || name === "open_sheet") {
      const draw = () => profileCard(conversation, reveal, result);
      return { key, spoken: t("shape", result), draw };
    }
    if (name === "remove_dataset")
      return { key, spoken: t("removed", result), draw: () => h("p.hint", t("removed", result)) };
    return unlessDirect(step);
  }

  function item([name, dataset]) {
    const profile = async () => (await conversation.call("dataset_profile", { name })) && reveal();
    const naming = { "aria-label": t("profileOf", { name }), "data-key": name };
    const words = h(
      "div",
      h("span", name),
      h("small", t("shape", dataset)),
      dataset.table && h("code", dataset.table),
    );
    const remove = async () =>
      (await confirmed(t("removeAsk", { name }), t("removeDetail"), t("remove"))) &&
      conversation.call("remove_dataset", { name });
    return h(
      "li",
      icon("file"),
      words,
      button(".plain", naming, profile, t("profile")),
      iconButton("close", t("removeName", { name }), remove),
    );
  }

  const showDatasets = whenChanged((all) =>
    redraw(list, all.length ? all.map(item) : h("li.hint", t("none"))),
  );
  const caution = conversation.app.hasModel && h("p.hint", t("withModel"));

  return {
    intro: () => ({ draw: () => introduction(t("title"), t("lead"), caution) }),
    entries: (events) => [...stepsOf(events).map(entryOf), ...upload.refusals()],
    modes: [sqlForm(conversation), plotForm(conversation), upload],
    preferredMode: () => (openedIn(conversation.state).length ? undefined : upload),
    panel: h("section", { "aria-label": t("datasets") }, h("h2", t("datasets")), list),
    panelName: t("datasets"),
    update: () => showDatasets(Object.entries(conversation.state.datasets ?? {})),
  };
}
