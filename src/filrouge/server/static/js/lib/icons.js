import { svg } from "./dom.js";

const PATHS = {
  chat: "M4 5h16v11H11l-4 4v-4H4z",
  memory: "M2 17c7 2 14-2 14-8 0-5-7-5-7 0 0 6 5 10 13 8",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4 4L19 7",
  menu: "M4 7h16M4 12h16M4 17h16",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  pencil: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  stop: "M7 7h10v10H7z",
  send: "M12 19V5M6 11l6-6 6 6",
  next: "M5 12h14M13 6l6 6-6 6",
  search: "M4 10.5a6.5 6.5 0 1013 0 6.5 6.5 0 10-13 0M15.5 15.5L20 20",
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  download: "M12 4v11M7 10l5 5 5-5M4 15v5h16v-5",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  alert: "M12 4l9 16H3zM12 10v4M12 17v.1",
  contrast: "M4 12a8 8 0 1016 0 8 8 0 10-16 0M12 4v16M12 9l5-3M12 14l7.5-4.5M12 19l8-5",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
};

export const addIcon = (name, path) => (PATHS[name] = path);

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));

/** The red thread, with one loop, as an ornament. */
export function flourish() {
  const d =
    "M-600 96C-300 40-100 120 150 100S470 104 540 62 560 2 524 20 520 112 680 98 900 50 1100 78 1500 110 1800 70";
  const frame = { viewBox: "0 0 800 124", "aria-hidden": true };
  return svg("svg.flourish", frame, svg("path", { d, pathLength: 1 }));
}
