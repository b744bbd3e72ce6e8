// @ts-check
/** Draws the page that the URL names, and says so when what it shows is no longer current. */
import { heartbeat, Refusal, status } from "./api.js";
import { byId, html } from "./dom.js";
import { causeOf, moment } from "./format.js";
import { pageFor } from "./pages/index.js";
import { empty, notice } from "./parts/blocks.js";
import { problemBanner } from "./parts/problems.js";
import { patch } from "./patch.js";
import { leftAt, returnTo } from "./place.js";
import { currentRoute, href } from "./route.js";

const [head, failure, content, connection] = [byId("head"), byId("failure"), byId("content"), byId("connection")];

let route = currentRoute();
/** Counts the views, so that a late answer cannot draw over a newer one. */
let view = 0;
/** When this view was last drawn. @type {Date | undefined} */
let drawn;
/** Where to go once this view is drawn, if the reader came back to it. @type {ReturnType<typeof leftAt>} */
let place = null;

export function focusHeading() {
  head.querySelector("h1")?.focus();
}

/** @param {boolean} connected */
function showConnection(connected) {
  connection.className = connected ? "good" : "bad";
  patch(connection, connected ? "Connected" : "Not connected");
}

/** @param {unknown} error */
function showFailure(error) {
  const cause = causeOf(error);
  const refused = error instanceof Refusal;
  showConnection(refused);
  if (refused || !drawn) patch(content, null);
  content.classList.add("stale");
  const age = drawn ? `What is below is from ${moment(drawn)}.` : "";
  patch(
    failure,
    refused
      ? notice("warn", "The gateway has no answer to this.", cause)
      : notice("bad", "Cannot read from the gateway.", `${cause}. ${age} Trying again…`),
  );
}

export async function refresh() {
  const asked = view;
  try {
    const page = pageFor(route);
    const [body, current] = await Promise.all([page.body(route, place !== null), status(), heartbeat()]);
    if (asked !== view) return;
    patch(content, [!page.listsProblems && problemBanner(current), body]);
    patch(failure, null);
    content.classList.remove("stale");
    showConnection(true);
    drawn = new Date();
    if (place) returnTo(content, place);
    place = null;
  } catch (error) {
    if (asked !== view) return;
    showFailure(error);
  }
  content.removeAttribute("aria-busy");
}

/** @param {"start" | "link" | "filter"} cause */
export function open(cause) {
  const before = route;
  route = currentRoute();
  view++;
  drawn = undefined;
  place = cause === "link" ? leftAt() : null;
  const page = pageFor(route);
  const title = page.title(route);
  document.title = `${title} · Fleetgate`;
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.getAttribute("href") === href(route.section) ? "page" : null;
  }
  patch(head, [html("h1", { tabindex: -1 }, title), page.controls?.(route)]);
  if (cause !== "filter") head.querySelector("form")?.reset();
  content.setAttribute("aria-busy", "true");
  if (cause === "start" || before.section !== route.section || before.item !== route.item) {
    content.replaceChildren(empty("Loading…"));
    patch(failure, null);
    if (cause === "link") focusHeading();
  }
  refresh();
}
