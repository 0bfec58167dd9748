import { button, h, redraw, showProblem, whenChanged } from "../../../kit.js";
import { t } from "./texts.js";

const PAGE = 25;

/** The `name` of a route's answer, a page at a time. `draw(row, answer)` gives a row's node. */
export function listing(office, name, filters, draw) {
  const node = h("div.stack");
  let [offset, loads] = [0, 0];

  const show = whenChanged((answer) => {
    const [rows, { total }] = [answer[name], answer];
    if (!total) return redraw(node, h("p.hint", t("nothing")));
    const turn = (label, to) => button("", { "data-key": label }, () => load(to), t(label));
    redraw(
      node,
      h(
        "ul.office-list",
        rows.map((row) => draw(row, answer)),
      ),
      h(
        "div.actions",
        h("span.hint", t("range", { from: offset + 1, to: offset + rows.length, total })),
        offset > 0 && turn("previous", offset - PAGE),
        offset + PAGE < total && turn("next", offset + PAGE),
      ),
    );
  });

  async function load(from = offset, onFailure = showProblem) {
    const mine = ++loads;
    try {
      const answer = await office.read(name, { query: { ...filters(), offset: from } });
      if (mine !== loads) return;
      if (from > 0 && from >= answer.total) return load(0);
      offset = from;
      show(answer);
    } catch (error) {
      onFailure(error);
    }
  }

  load();
  return { node, load, poll: () => load(offset, () => {}) };
}
