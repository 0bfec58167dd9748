// A model's Markdown as nodes. markdown-it parses it; links, images and HTML stay text.

import MarkdownIt from "../vendor/markdown-it.js";
import { h } from "./dom.js";

// The parser drops what is nested deeper.
const DEEPEST = 40;
const BLOCKS = ["list", "table", "fence", "heading", "blockquote", "hr"];
const SPANS = ["backticks", "emphasis", "escape"];
const parser = new MarkdownIt("zero", { maxNesting: DEEPEST }).enable([...BLOCKS, ...SPANS]);

const endsInWord = (token) => token?.type === "text" && /[\p{L}\p{N})]$/u.test(token.content);
const startsInWord = (token) => token?.type === "text" && /^[\p{L}\p{N}(]/u.test(token.content);

/** `2*3*4` is arithmetic and `__init__` a name: their signs are shown, not taken for emphasis. */
function keepSigns(tokens) {
  const open = [];
  tokens.forEach((token, at) => {
    if (token.nesting > 0) open.push(at);
    if (token.nesting >= 0) return;
    const from = open.pop();
    const [before, after] = [-1, 1].map((step) => {
      let place = (step < 0 ? from : at) + step;
      if (tokens[place]?.type === "text" && !tokens[place].content) place += step;
      return tokens[place];
    });
    if (token.markup !== "__" && !endsInWord(before) && !startsInWord(after)) return;
    for (const sign of [tokens[from], token])
      Object.assign(sign, { nesting: 0, content: sign.markup });
  });
  return tokens;
}

function container(token) {
  const { type, tag, info } = token;
  if (type === "heading_open") return h("p.heading");
  if (tag === "li") return h("li", { value: info || null });
  if (tag !== "th" && tag !== "td") return h(tag === "em" ? "i" : tag);
  const toRight = token.attrGet("style")?.endsWith("right");
  return h(toRight ? `${tag}.number` : tag, { scope: tag === "th" ? "col" : null });
}

function leaf({ type, content, children }) {
  if (type === "inline") return fill(document.createDocumentFragment(), keepSigns(children));
  if (type === "fence") return h("pre", { tabindex: 0 }, content.replace(/\n$/, ""));
  if (type === "code_inline") return h("code", content);
  return type === "hr" ? h("hr") : type === "hardbreak" ? "\n" : content;
}

function fill(root, tokens) {
  const open = [root];
  for (const token of tokens) {
    if (token.nesting < 0) open.pop();
    else if (token.nesting === 0) open.at(-1).append(leaf(token));
    else {
      const node = container(token);
      open.at(-1).append(token.tag === "table" ? h("div.table", { tabindex: 0 }, node) : node);
      open.push(node);
    }
  }
  return root;
}

export function markdown(text) {
  const tokens = parser.parse(text, {});
  const isWhole = tokens.every(({ level }) => level < DEEPEST - 1);
  return isWhole ? fill(h("div.prose"), tokens) : h("div.prose", h("p", text));
}
