import { form, h, introduction, notice, unlessRefused } from "../../kit.js";
import { stepsOf } from "../../api/steps.js";
import { icon } from "../../lib/icons.js";
import { plainEntry } from "../../shell/entries.js";
import { cartPanel } from "./cart.js";
import { ordersPanel, removalNotice, summary } from "./orders.js";
import { productCards } from "./products.js";
import { resultEntry } from "./results.js";
import { t } from "./texts.js";

/** A reply repeats its tools' results in words. Here they have cards, so only the rest is shown. */
function wordsEntry(step, event) {
  const text = event?.customMetadata?.shop?.words.join("\n\n") ?? step.text;
  if (step.author !== "user") return text && plainEntry({ ...step, text, author: t("assistant") });
  const entry = plainEntry(step);
  if (!removalNotice(text)) return entry;
  return [entry, { key: `${step.id}-removed`, minor: true, draw: () => removalNotice(text) }];
}

export function shopView(conversation, reveal) {
  const [cart, orders] = [cartPanel(conversation, reveal), ordersPanel(conversation, reveal)];
  const cards = productCards(conversation, cart.add);
  let [wakings, moment] = [0, null];

  function wake() {
    if (!panel.isConnected) return removeEventListener("focus", wake);
    wakings += 1;
    orders.load();
    conversation.redraw();
  }

  function entries(events) {
    const [steps, byId] = [stepsOf(events), new Map(events.map((event) => [event.id, event]))];
    const lastSearch = steps.findLast((step) => step.result?.products);
    const shown = steps.flatMap((step) => {
      if (step.author) return wordsEntry(step, byId.get(step.id));
      if (step.result?.products) return cards.entry(step, step.invocationId === lastSearch.invocationId);
      return step.name ? resultEntry(step) : !step.direct && plainEntry(step);
    });
    return [!conversation.hasEarlier && cards.showcase(!lastSearch), ...shown];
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
      pattern: ".*\\S.*",
      maxlength: 2000,
      "aria-label": t("reason"),
      placeholder: t("reason"),
    }),
    h("button.primary", t("send")),
  );

  const searching = { label: t("search"), node: search };
  const panel = h("section.cart", { "aria-label": t("cart") }, cart.node, orders.node);
  const hasTicket = ({ result }) => result?.ticket_id ?? result?.details?.ticket_id;

  return {
    intro: () => ({ draw: () => introduction(t("title"), t("lead")) }),
    entries,
    approval: ({ payload }) =>
      payload?.lines && {
        title: t("place"),
        body: [
          summary(payload),
          !payload.address && notice("warn", t("noAddress")),
          h("p.hint", t("noPayment")),
        ],
      },
    obstacle(request) {
      const cause = request.payload?.lines && cart.obstacle(request);
      return cause && `${cause} ${t("reviewAgain")}`;
    },
    waiting: (pending) => pending.slice(-1),
    awaitsPerson: () => conversation.hasEarlier || stepsOf(conversation.events).some(hasTicket),
    chats: true,
    modes: [searching, { label: t("human"), node: human }],
    preferredMode: () => (conversation.app.hasModel || conversation.state.handed_to ? undefined : searching),
    panel,
    panelName: [t("cart"), " ", cart.count],
    start() {
      addEventListener("focus", wake);
      cards.loadShowcase();
    },
    update() {
      // Prices and stock are read again after each turn, and when the customer comes back.
      if (!conversation.busy) moment = [conversation.events.at(-1)?.id, wakings];
      cart.update(moment);
      cards.update(moment);
      orders.update();
    },
  };
}
