// `#/app` is an application's latest conversation, `#/app?new` a new one, `#/app/id` that one.
// `#/app?admin` is its screen for admins.

import { path } from "../api/client.js";

export const linkTo = (...segments) => `#/${path(...segments)}`;
export const linkToNew = (appName) => `${linkTo(appName)}?new`;
export const linkToAdmin = (appName) => `${linkTo(appName)}?admin`;

export function currentRoute() {
  const [place, query] = location.hash.slice(2).split("?");
  try {
    const [appName, id] = place.split("/").map(decodeURIComponent);
    return { appName, id: id || null, fresh: query === "new", admin: query === "admin" };
  } catch {
    return {};
  }
}

/** Correct the address without going anywhere. */
export const showAddress = (link) => history.replaceState(null, "", link);
