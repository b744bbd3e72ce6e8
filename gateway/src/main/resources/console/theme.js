// @ts-check
/** The switch between the system's theme, light and dark. */
import { byId } from "./dom.js";

const KEY = "fleetgate-theme";
const choice = /** @type {HTMLSelectElement} */ (byId("theme"));

choice.addEventListener("change", () => {
  document.documentElement.dataset.theme = choice.value;
  localStorage.setItem(KEY, choice.value);
});
choice.value = localStorage.getItem(KEY) ?? "";
document.documentElement.dataset.theme = choice.value;
