// @ts-check
/** Filter forms, which write to the URL. */
import { html } from "../dom.js";
import { changed, currentRoute } from "../route.js";

/** @import { Route } from "../route.js" */
/** @typedef {{name: string, label: string, hint?: string, choices?: Record<string, string>, preset?: string, time?: boolean}} Field */

const TYPING_PAUSE = 250;

/** A link holds UTC, and the control the reader's own time. @param {string} time */
function localTime(time) {
  const date = new Date(time);
  return Number.isNaN(date.getTime())
    ? ""
    : new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** @param {HTMLInputElement | HTMLSelectElement} input */
function queryValue({ type, value }) {
  return type === "datetime-local" ? (new Date(value).toJSON() ?? "") : value.trim();
}

/** @param {Field} field @param {string} value */
function control({ name, hint, choices, time }, value) {
  if (time) return html("input", { type: "datetime-local", name, step: 1, value: localTime(value) });
  if (!choices)
    return html("input", { type: "search", name, value, placeholder: hint, autocomplete: "off", spellcheck: "false" });
  return html(
    "select",
    { name },
    Object.entries(choices).map(([key, text]) => html("option", { value: key, selected: key === value }, text)),
  );
}

/** @param {Route} route @param {Field[]} fields @param {import("../dom.js").Children} extras */
export const filters = (route, fields, ...extras) =>
  html(
    "form",
    { class: "filters", role: "search", "data-key": route.section },
    fields.map((field) =>
      html(
        "label",
        { "data-key": field.name },
        html("span", {}, field.label),
        control(field, route.query[field.name] ?? field.preset ?? ""),
      ),
    ),
    extras,
  );

/** @param {HTMLElement} container of the forms @param {() => void} redraw */
export function followFilters(container, redraw) {
  let timer = 0;
  /** The field being typed in, whose edits share one history entry. @type {EventTarget | null} */
  let typedIn = null;
  window.addEventListener("hashchange", () => {
    typedIn = null;
    clearTimeout(timer);
  });
  container.addEventListener("submit", (event) => event.preventDefault());
  container.addEventListener("input", ({ target }) => {
    const form = container.querySelector("form");
    if (!form) return;
    const typed = target instanceof HTMLInputElement;
    clearTimeout(timer);
    timer = setTimeout(
      () => {
        const inputs = [...form.querySelectorAll("input"), ...form.querySelectorAll("select")];
        const values = Object.fromEntries(inputs.map((input) => [input.name, queryValue(input)]));
        const url = changed(currentRoute(), { ...values, page: "", continue: "", trail: "" });
        if (target === typedIn) history.replaceState(null, "", url);
        else history.pushState(null, "", url);
        typedIn = typed ? target : null;
        redraw();
      },
      typed ? TYPING_PAUSE : 0,
    );
  });
}
