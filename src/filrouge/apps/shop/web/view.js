import { form, h, introduction, notice, request, showProblem, unlessRefused } from "../../kit.js";
import { stepsOf } from "../../api/steps.js";
import { icon } from "../../lib/icons.js";
import { unlessDirect } from "../../shell/entries.js";
import { cartPanel } from "./cart.js";
import { ordersPanel, summary } from "./orders.js";
import { searchResults, searchTitle } from "./products.js";
import { t } from "./texts.js";

const SET_ASIDE = ["not_prepared", "approval_void"];

/** What became of a checkout, an order or a call for help. */
function outcomeEntry({ id: key, name, result }) {
  const told = (tone, spoken, ...more) => ({
    key,
    spoken,
    draw: () => h("div.stack", notice(tone, spoken), more),
  });
  if (SET_ASIDE.includes(result.code))
    return { key, minor: true, draw: () => h("p.hint", t("notOrdered")) };
  if (!["prepare_order", "confirm_order"].includes(name)) {
    return (
      ["cancel_order", "escalate_to_human"].includes(name) &&
      result.message &&
      told("good", result.message)
    );
  }
  if (result.error) return told("warn", String(result.error));
  return result.order_id && told("good", result.message, h("div.card", summary(result)));
}

export function shopView(conversation, reveal) {
  const [cart, orders] = [cartPanel(conversation, reveal), ordersPanel(conversation, reveal)];

  let showcase = null;

  async function loadShowcase() {
    try {
      showcase = { args: {}, result: await request(`${conversation.userPath}/products`) };
      conversation.redraw();
    } catch (error) {
      showProblem(error, loadShowcase);
    }
  }

  /** The start of the catalogue stands first, open until there is a search. */
  function showcaseEntry(open) {
    const draw = () => searchResults(showcase, open, cart.add);
    return { key: "showcase", version: open, minor: true, draw };
  }

  function entries(events) {
    const steps = stepsOf(events);
    const lastSearch = steps.findLast((step) => step.result?.products);
    const shown = steps.map((step) => {
      if (step.result?.interrupted) return unlessDirect(step);
      if (!step.result?.products) return (step.result && outcomeEntry(step)) || unlessDirect(step);
      if (!step.result.products.length && !step.args.query) return null;
      const open = step.invocationId === lastSearch.invocationId;
      const draw = () => searchResults(step, open, cart.add);
      return { key: step.id, version: open, minor: !open, spoken: open && searchTitle(step), draw };
    });
    const isWanted = showcase?.result.products.length > 0 && !conversation.hasEarlier;
    return [isWanted && showcaseEntry(!lastSearch), ...shown];
  }

  const search = form(
    ".bar",
    async (data) =>
      unlessRefused(await conversation.call("search_products", { query: data.get("query") })),
    icon("search"),
    h("input", {
      name: "query",
      type: "search",
      maxlength: 200,
      "aria-label": t("query"),
      placeholder: t("query"),
    }),
    h("button.primary", t("search")),
  );
  const human = form(
    ".bar",
    async (data) => {
      if (
        unlessRefused(await conversation.call("escalate_to_human", { reason: data.get("reason") }))
      )
        human.reset();
    },
    h("input", {
      name: "reason",
      required: true,
      maxlength: 2000,
      "aria-label": t("reason"),
      placeholder: t("reason"),
    }),
    h("button.primary", t("send")),
  );

  return {
    intro: () => ({ draw: () => introduction(t("title"), t("lead")) }),
    entries,
    approval: ({ payload }) =>
      payload?.lines && {
        title: t("place"),
        body: [summary(payload), h("p.hint", t("noPayment"))],
      },
    modes: [
      { label: t("search"), node: search },
      { label: t("human"), node: human },
    ],
    panel: h("section.cart", { "aria-label": t("cart") }, cart.node, orders.node),
    panelName: [t("cart"), " ", cart.count],
    start: loadShowcase,
    update() {
      cart.update();
      orders.update();
    },
  };
}
