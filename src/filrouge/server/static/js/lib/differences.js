// What changed between two JSON values, in a few short lines.

import { shorten } from "./format.js";

const WIDTH = 60;
const LEAD = 12;

const isRecord = (value) => value?.constructor === Object;
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const shown = (value) => shorten(JSON.stringify(value), WIDTH);
const own = (record, key) => (Object.hasOwn(record, key) ? record[key] : undefined);

/** How many items two lists or texts share at their start, and then at their end. */
function sharedEnds(before, after) {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && same(before[start], after[start])) start += 1;
  while (start + end < most && same(before.at(-1 - end), after.at(-1 - end))) end += 1;
  return [start, end];
}

function inLists(before, after, place) {
  const [start, end] = sharedEnds(before, after);
  const [gone, come] = [before, after].map((list) => list.slice(start, list.length - end));
  // A list that keeps its latest items loses its first one as it gains a last.
  if (gone.length > 1 && same(gone.slice(1), come.slice(0, -1)))
    return [
      ...differences(gone[0], undefined, place),
      ...differences(undefined, come.at(-1), place),
    ];
  return Array.from({ length: Math.max(gone.length, come.length) }, (_, at) =>
    differences(gone[at], come[at], `${place}[${start + at}]`),
  ).flat();
}

/** Long values are shown from just before the place where they part. */
function replacement(before, after) {
  const both = [before, after].map((value) => JSON.stringify(value));
  const isLong = both.some((text) => text.length > WIDTH);
  const from = isLong ? Math.max(sharedEnds(...both)[0] - LEAD, 0) : 0;
  return both.map((text) => (from ? "…" : "") + shorten(text.slice(from), WIDTH)).join(" → ");
}

/** Lines such as `python.level: 2 → 3` and `[4]: + "milk"`. A value that is absent is undefined. */
export function differences(before, after, place = "") {
  if (same(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) return inLists(before, after, place);
  if (isRecord(before) && isRecord(after)) {
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      differences(own(before, key), own(after, key), place ? `${place}.${key}` : key),
    );
  }
  const label = place && `${place}: `;
  if (before === undefined) return [`${label}+ ${shown(after)}`];
  return [label + (after === undefined ? `− ${shown(before)}` : replacement(before, after))];
}
