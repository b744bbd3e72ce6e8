// @ts-check
/** Redraws the screen on URL changes, key presses and a timer. */
import { byId } from "./dom.js";
import { followFilters } from "./parts/filters.js";
import { moveInGrid } from "./parts/grid.js";
import { rememberPlaces } from "./place.js";
import { focusHeading, open, refresh } from "./screen.js";

const PERIOD = 2000;

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, PERIOD);
}

byId("skip").addEventListener("click", focusHeading);
byId("content").addEventListener("keydown", moveInGrid);
rememberPlaces(byId("content"));
followFilters(byId("head"), () => open("filter"));
window.addEventListener("hashchange", () => open("link"));
open("start");
setTimeout(poll, PERIOD);
