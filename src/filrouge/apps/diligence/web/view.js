import {
  button,
  download,
  field,
  filePicker,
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
import { badge, options } from "../../lib/widgets.js";
import { plainEntry } from "../../shell/entries.js";
import { linkToNew } from "../../shell/routes.js";
import { uploadList } from "../../views/uploads.js";
import { reportCard } from "./report.js";
import { researchers, runsOf } from "./runs.js";
import { t } from "./texts.js";

const KINDS = ["balance_sheet", "checklist", "notes", "sanctions"];

function documentsPanel(uploads) {
  const kind = h("select", options(KINDS.map((name) => [name, t(name)])));
  return h(
    "section",
    { "aria-label": t("documents") },
    h("h2", t("documents")),
    h("p.hint", t("documentsLead")),
    field(t("kind"), kind),
    filePicker(t("choose"), t("drop"), (file) => uploads.add(file, { kind: kind.value })),
    uploads.node,
  );
}

export function diligenceView(conversation, reveal) {
  const uploads = uploadList(conversation, { nameOfKind: t });
  const [demos, controls] = [h("div.stack"), h("div")];
  const isDemo = () => conversation.state.demo === true;
  // A conversation is the dossier of one supplier.
  const isTaken = () => Boolean(conversation.state.dossier?.number);
  const vet = async (supplier, demo) =>
    !conversation.busy && (await conversation.send(supplier, { demo })) && reveal();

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
            version: savable,
            captioned: true,
            spoken: savable && `${t(report.risk.band)}. ${t("score", report.risk)}`,
            draw: () => reportCard(report, savable && save),
          },
          ending && plainEntry(ending),
        ];
      },
    );
  }

  const showControls = whenChanged((taken) => {
    // The same words as before, so that an interrupted run is resumed.
    const again = () =>
      vet(
        runsOf(conversation.events).at(-1).asked?.text ?? conversation.state.dossier.number,
        isDemo(),
      );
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
    redraw(controls, taken ? h("div.actions", another, button("", again, t("again"))) : asking);
  });

  return {
    intro: () => ({
      version: isTaken(),
      draw: () => introduction(t("title"), t("lead"), !isTaken() && demos),
    }),
    entries,
    chats: false,
    modes: [{ label: t("supplier"), node: controls }],
    panel: documentsPanel(uploads),
    panelName: t("documents"),
    start() {
      uploads.load();
      if (!isTaken()) request("apps/diligence/demo-suppliers").then(showDemos, showProblem);
    },
    update: () => showControls(isTaken()),
  };
}
