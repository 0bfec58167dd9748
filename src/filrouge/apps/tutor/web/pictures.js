// The pictures of a question or of its answer. An <img> cannot send the token, so they are fetched.

import { h, request } from "../../kit.js";
import { t } from "./texts.js";

const MOST_KEPT = 30;
const kept = new Map();

function urlOf(owner, digest) {
  if (!kept.has(digest)) kept.set(digest, request(`${owner}/pictures/${digest}`));
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return kept.get(digest);
}

/** `owner` is the start of the user's URLs. */
export function picturesOf(owner, digests = []) {
  const images = digests.map((digest) => {
    const fail = () => {
      kept.delete(digest);
      image.replaceWith(h("p.hint", t("noPicture")));
    };
    const image = h("img", { alt: t("picture"), onerror: fail });
    urlOf(owner, digest).then(({ url }) => (image.src = url), fail);
    return image;
  });
  return images.length > 0 && h("div.tutor-pictures", images);
}
