import { button, field, form, h, notice, redraw, showProblem, whenChanged } from "../../../kit.js";
import { path } from "../../../api/client.js";
import { randomId } from "../../../lib/dom.js";
import { moment } from "../../../lib/format.js";
import { inBrowser, inTab } from "../../../lib/stored.js";
import { options } from "../../../lib/widgets.js";
import { summary } from "../orders.js";
import { listing } from "./listing.js";
import { t } from "./texts.js";

function line({ speaker, name, text }) {
  if (speaker === "tool") return h("li.hint.said", text);
  return h(`li.${speaker}`, h("p.eyebrow", name ?? t(speaker)), h("p.said", text));
}

function ticketPane(office, id, leave) {
  const [route, draft, signed] = [path("tickets", id), `shop ${id}`, `shop name ${office.user}`];
  const [head, cart, actions] = [h("div.stack"), h("div.stack"), h("div.actions")];
  const talk = h("ol.office-talk.card", { role: "log", "aria-label": t("transcript"), tabindex: 0 });
  const signature = h("input", { maxlength: 200, value: inBrowser.get(signed) ?? office.user });
  let [key, loads] = [randomId(), 0];
  const oninput = () => {
    key = randomId(); // the same text sent again, after a failure, is stored once
    inTab.set(draft, text.value || null);
  };
  const text = h("textarea", { required: true, maxlength: 4000, oninput }, inTab.get(draft));

  async function act(verb, json = {}) {
    inBrowser.set(signed, signature.value);
    const done = await office.change(`${route}/${verb}`, { json: { name: signature.value, ...json }, key });
    await load(showProblem);
    return done;
  }

  async function send() {
    const sent = text.value;
    if (!(await act("reply", { text: sent })) || text.value !== sent) return;
    text.value = "";
    oninput();
  }

  const replying = form(
    ".stack",
    send,
    field(t("reply"), text),
    h("div.office-line", field(t("signature"), signature), h("button.primary", t("send"))),
  );
  replying.hidden = true;

  const showState = whenChanged((ticket) => {
    const { user_id, opened_at, reason, status, handed_to, has_conversation } = ticket;
    const isLive = status === "open" && has_conversation;
    const live = handed_to ? "withPerson" : "withAssistant";
    const told = isLive ? live : status === "open" ? "deleted" : "isClosed";
    const step = (verb, label) => button("", { "data-key": "step" }, () => act(verb), t(label));
    replying.hidden = !isLive;
    redraw(
      head,
      h("p.hint", `${user_id} · ${moment(opened_at)}`),
      h("p.said", reason),
      notice(handed_to ? "good" : "warn", t(told, ticket)),
    );
    redraw(
      actions,
      isLive && (handed_to ? step("hand-back", "handBack") : step("take", "take")),
      status === "open" && button("", () => act("close"), t("close")),
    );
  });
  const showTalk = whenChanged((transcript) => {
    const isAtEnd = talk.scrollHeight - talk.scrollTop - talk.clientHeight < 80;
    redraw(talk, transcript.map(line));
    if (isAtEnd) talk.scrollTop = talk.scrollHeight;
  });
  const showCart = whenChanged((priced) =>
    redraw(
      cart,
      h("h3", t("cart")),
      priced.lines.length ? summary(priced) : h("p.hint", t("emptyCart")),
      priced.notices.map((each) => notice("warn", each)),
    ),
  );

  async function load(onFailure) {
    const mine = ++loads;
    const ticket = await office.read(route).catch(onFailure);
    if (!ticket || mine !== loads) return;
    const { transcript, priced_cart, ...state } = ticket;
    showState(state);
    showTalk(transcript);
    showCart(priced_cart);
  }

  load(showProblem);
  const node = h(
    "section.stack",
    { "aria-label": id },
    h("div.office-line", h("h2", id), button("", leave, t("back"))),
    head,
    h("div.office-ticket", h("div.stack", talk, replying, actions), cart),
  );
  return { node, poll: () => load(() => {}) };
}

export function ticketsSection(office) {
  const node = h("div");
  let shown;

  function list() {
    const pairs = ["open", "closed"].map((each) => [each, t(each)]);
    const status = h("select", { onchange: () => rows.load(0) }, options(pairs));
    const row = (ticket) =>
      h(
        "li.office-row",
        h(
          "div",
          h("p.said", ticket.reason),
          h("small", `${ticket.user_id} · ${moment(ticket.opened_at)}`),
        ),
        button("", { "data-key": ticket.ticket_id }, () => show(ticket.ticket_id), t("openTicket", ticket)),
      );
    const rows = listing(office, "tickets", () => ({ status: status.value }), row);
    return { node: h("div.stack", field(t("show"), status), rows.node), poll: rows.poll };
  }

  function show(id) {
    inTab.set("shop ticket", id);
    shown = id ? ticketPane(office, id, () => show(null)) : list();
    redraw(node, shown.node);
  }

  show(inTab.get("shop ticket"));
  return { node, poll: () => shown.poll() };
}
