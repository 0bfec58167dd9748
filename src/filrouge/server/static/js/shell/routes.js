// `#/app` is an application's latest conversation, `#/app?new` a new one, `#/app/id` that one.
// `#/app/id?at=event` opens it on one event. `#/app?admin` is its screen for admins.

import { path } from "../api/client.js";

export const linkTo = (...segments) => `#/${path(...segments)}`;
export const linkToNew = (appName) => `${linkTo(appName)}?new`;
export const linkToEvent = (appName, id, eventId) => `${linkTo(appName, id)}?at=${path(eventId)}`;
export const linkToAdmin = (appName) => `${linkTo(appName)}?admin`;

export function currentRoute() {
  const [place, query] = location.hash.slice(2).split("?");
  try {
    const [appName, id] = place.split("/").map(decodeURIComponent);
    const at = new URLSearchParams(query).get("at");
    return { appName, id: id || null, at, fresh: query === "new", admin: query === "admin" };
  } catch {
    return {};
  }
}

/** Correct the address without going anywhere. */
export const showAddress = (link) => history.replaceState(null, "", link);
