// @ts-check
/** Tables, and their pages. */
import { html } from "../dom.js";
import { whole } from "../format.js";
import { changed } from "../route.js";

/** @import { Child } from "../dom.js" */
/** @template Row @typedef {{name: string, cell: (row: Row) => Child, style?: string, heads?: boolean}} Column */

/** @template Row @param {string} label @param {Row[]} rows @param {(row: Row) => string} keyOf @param {Column<Row>[]} columns */
export function table(label, rows, keyOf, columns) {
  const head = columns.map(({ name, style }) => html("th", { scope: "col", class: style }, name));
  const body = rows.map((row) =>
    html(
      "tr",
      { "data-key": keyOf(row) },
      columns.map(({ name, cell, style, heads }) =>
        html(heads ? "th" : "td", { class: style, scope: heads && "row", "data-label": name }, cell(row)),
      ),
    ),
  );
  return html(
    "div",
    { class: "panel scrolls", "data-key": label },
    html(
      "table",
      { class: "rows", "aria-label": label },
      html("thead", {}, html("tr", {}, head)),
      html("tbody", {}, body),
    ),
  );
}

/** A disabled link stays in place, so that it keeps the focus. @param {string} text @param {string | false | undefined} target */
export const step = (text, target) =>
  html(
    "a",
    target
      ? { class: "button", href: target }
      : { class: "button", role: "link", "aria-disabled": "true", tabindex: -1 },
    text,
  );

/** The rows of the page that the URL names. @template Row @param {import("../route.js").Route} route @param {Row[]} all */
export function paged(route, all, size = 50) {
  const pages = Math.max(1, Math.ceil(all.length / size));
  const page = Math.min(pages, Math.max(1, Number.parseInt(route.query.page ?? "", 10) || 1));
  const start = (page - 1) * size;
  const rows = all.slice(start, start + size);
  const pager =
    pages > 1 &&
    html(
      "nav",
      { class: "pager", "aria-label": "Pages" },
      `${whole(start + 1)}–${whole(start + rows.length)} of ${whole(all.length)}`,
      step("Previous", page > 1 && changed(route, { page: String(page - 1) })),
      step("Next", page < pages && changed(route, { page: String(page + 1) })),
    );
  return { rows, pager };
}

/** The API only pages onwards, so the URL keeps the tokens of the pages before. @param {import("../route.js").Route} route @param {string | undefined} next @param {import("../route.js").Query} more for the next page */
export function tokenPages(route, next, more = {}) {
  const { continue: token, trail = "" } = route.query;
  const earlier = trail.split(" ").filter(Boolean);
  return {
    before: token ? earlier.length + 1 : 0,
    back: token && changed(route, { continue: earlier.at(-1), trail: earlier.slice(0, -1).join(" ") }),
    onwards: next && changed(route, { ...more, continue: next, trail: [...earlier, token].join(" ").trim() }),
  };
}
