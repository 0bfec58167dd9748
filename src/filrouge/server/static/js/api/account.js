// Who is signed in: the holder of a token, or whoever a trusted proxy says.

import { inBrowser, inTab } from "../lib/stored.js";
import { ApiError, request, useToken } from "./client.js";

/** The token of a sign-in link, which leaves the address bar and the tab's history. */
export function takeLinkToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname);
  return token;
}

/**
 * Resolves to `/me`. A token that is offered replaces the saved one only if it is good.
 * `onRefused(code)` is called if the server refuses a later request.
 */
export async function signIn(offered, onRefused) {
  // A whole sign-in link may be pasted too.
  const token = offered?.replace(/^.*#token=/s, "").trim() ?? inBrowser.get("token");
  if (token !== null && !/^[!-~]{1,16000}$/.test(token)) throw new ApiError("unauthorized");
  useToken(token);
  const me = await request("me");
  inBrowser.set("token", token);
  useToken(token, onRefused);
  return { ...me, hasToken: token !== null };
}

export function signOut() {
  useToken(null);
  inBrowser.set("token", null);
}

/** Forgets what this tab kept for anyone else, and says whether there was such a one. */
export function takeOverTab(user) {
  const last = inTab.get("user");
  if (last !== user) inTab.clear();
  inTab.set("user", user);
  return last !== null && last !== user;
}
