import {
  button,
  download,
  form,
  h,
  introduction,
  notice,
  redraw,
  request,
  saveAs,
  showProblem,
  whenChanged,
} from "../../kit.js";
import { icon } from "../../lib/icons.js";
import { lang } from "../../lib/language.js";
import { badge } from "../../lib/widgets.js";
import { plainEntry } from "../../shell/entries.js";
import { linkToNew } from "../../shell/routes.js";
import { documentsPanel } from "./documents.js";
import { listsPanel } from "./lists.js";
import { openPortfolio } from "./portfolio.js";
import { reportCard } from "./report.js";
import { isWriting, researchers, runsOf } from "./runs.js";
import { t } from "./texts.js";

export function diligenceView(conversation, reveal) {
  const [documents, lists] = [documentsPanel(conversation), listsPanel(conversation)];
  const [demos, controls] = [h("div.stack"), h("div")];
  const isDemo = () => conversation.state.demo === true;
  // A conversation is the dossier of one supplier.
  const isTaken = () => Boolean(conversation.state.dossier);
  const vet = async (supplier, demo) =>
    !conversation.busy &&
    (await conversation.send(supplier, { demo, summarise: true })) &&
    reveal();
  const portfolio = () => button("", () => openPortfolio(conversation), t("portfolio"));

  const following = h("div.actions", portfolio(), h("small.hint", t("portfolioHint")));

  function showDemos(suppliers) {
    const tile = ({ name, story }) =>
      button(
        ".tile",
        () => vet(name, true),
        h("b", name),
        " ",
        h("small", story[lang]),
        " ",
        badge("neutral", t("invented")),
      );
    redraw(demos, h("h3.eyebrow", t("demo")), h("div.grid.wide", suppliers.map(tile)));
  }

  async function save(format) {
    const name = `${conversation.state.report.supplier.siren ?? "report"}.${format}`;
    await download(`${conversation.path}/report`, { query: { format } }).then(
      (file) => saveAs(name, file),
      showProblem,
    );
  }

  function doubt({ message, candidates }, open) {
    const tile = ({ siren, name, address, closed }) =>
      button(".tile", { disabled: !open }, () => vet(siren, isDemo()), [
        h("b", name),
        h("small", `${siren} · ${address}`),
        closed && badge("warn", t("closed")),
      ]);
    return h("div.stack", notice("warn", message), h("div.grid.wide", candidates.map(tile)));
  }

  function entries(events) {
    return runsOf(events).flatMap(
      ({ id, asked, steps, report, unresolved, ending }, index, runs) => {
        const last = index === runs.length - 1;
        const live = last && conversation.busy > 0;
        const savable = !runs.slice(index + 1).some((run) => run.steps.size);
        return [
          asked && plainEntry(asked),
          steps.size > 0 && {
            key: `${id} steps`,
            version: [...steps, live],
            draw: () => researchers(steps, live),
          },
          unresolved && {
            key: `${id} doubt`,
            version: last,
            spoken: unresolved.message,
            draw: () => doubt(unresolved, last),
          },
          report && {
            key: `${id} report`,
            version: [savable, live, report.summary],
            captioned: true,
            spoken: savable && `${t(report.risk.band)}. ${t("score", report.risk)}`,
            draw: () => reportCard(report, savable && save, live && isWriting(steps)),
          },
          ending && plainEntry(ending),
        ];
      },
    );
  }

  const showControls = whenChanged((taken) => {
    const again = () => {
      const { number, name } = conversation.state.dossier;
      return vet(number || name, isDemo());
    };
    const another = h(
      "a.button.primary",
      { href: linkToNew("diligence") },
      icon("plus"),
      t("another"),
    );
    const naming = { "aria-label": t("supplier"), placeholder: t("identifier") };
    const input = h("input", { required: true, maxlength: 200, ...naming });
    const asking = form(
      ".bar",
      () => vet(input.value, false),
      icon("search"),
      input,
      h("button.primary", t("vet")),
    );
    const actions = h("div.actions", another, button("", again, t("again")), portfolio());
    redraw(controls, taken ? actions : asking);
  });
  // A supplier brings its documents to each of its dossiers.
  const showDocuments = whenChanged(() => documents.load());

  return {
    intro: () => ({
      version: isTaken(),
      draw: () => introduction(t("title"), t("lead"), !isTaken() && [following, demos]),
    }),
    entries,
    chats: false,
    modes: [{ label: t("supplier"), node: controls }],
    panel: h("section.stack.dossier-panel", documents.node, lists.node),
    panelName: t("documents"),
    start() {
      lists.load();
      if (!isTaken()) request("apps/diligence/demo-suppliers").then(showDemos, showProblem);
    },
    update() {
      showControls(isTaken());
      showDocuments(conversation.state.dossier?.opened_at);
    },
  };
}
