// The learner's level after each answer, drawn as a thread with a bead for each.

import { svg } from "../../lib/dom.js";
import { t } from "./texts.js";

const [WIDTH, HEIGHT, LEFT, MARGIN] = [290, 132, 28, 10];

/** `recent` has the level after each answer, negative for a miss. */
export function levelChart(recent) {
  const answers = recent.map((level) => ({ level: Math.abs(level), right: level > 0 }));
  const y = (level) => HEIGHT - MARGIN - ((level - 1) * (HEIGHT - 2 * MARGIN)) / 4;
  const gap = (WIDTH - LEFT - MARGIN) / Math.max(answers.length - 1, 5);
  const points = answers.map(({ level, right }, index) => ({
    cx: LEFT + index * gap,
    cy: y(level),
    right,
  }));
  const curve = points.map(({ cx, cy }, index) =>
    index
      ? `C${cx - gap / 2} ${points[index - 1].cy} ${cx - gap / 2} ${cy} ${cx} ${cy}`
      : `M${cx} ${cy}`,
  );
  const label = t("chart", { levels: answers.map(({ level }) => level).join(", ") });
  return svg(
    "svg.chart",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    [1, 2, 3, 4, 5].map((level) => [
      svg("line", { x1: 16, x2: WIDTH, y1: y(level), y2: y(level) }),
      svg("text", { x: 0, y: y(level) + 4 }, level),
    ]),
    svg("path", { d: curve.join("") }),
    points.map(({ cx, cy, right }) =>
      svg(right ? "circle.right" : "circle.wrong", { cx, cy, r: 4 }),
    ),
  );
}
