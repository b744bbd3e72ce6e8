// @ts-check
/** Audit results, with a row for each cluster and a column for each policy. */
import { html } from "../dom.js";
import { count } from "../format.js";
import { href } from "../route.js";
import { clipped, link, muted } from "./blocks.js";
import { absence, readingOf, stateBadge, totalOf } from "./coverage.js";

/** @import { Audit } from "../types.js" */
/** @typedef {{set: string, policy: string}} PolicyName */

/** With more columns than this, the headings are slanted to fit. */
const UPRIGHT_COLUMNS = 7;

/** @param {PolicyName} name */
export const policyKey = ({ set, policy }) => `${set}\0${policy}`;

/** Tab goes from row to row, and the arrow keys from cell to cell. @param {ReturnType<typeof readingOf>} read @param {string} target @param {string} subject */
const cell = ({ style, text, meaning }, target, subject) =>
  html(
    "td",
    { class: `cell ${style}` },
    html(
      "a",
      { href: target, tabindex: -1, title: `${subject}: ${meaning}`, "aria-label": `${subject}: ${meaning}` },
      text,
    ),
  );

/** @param {Audit} audit @param {PolicyName[]} columns */
function cells(audit, columns) {
  const absent = absence(audit);
  if (absent) return html("td", { class: "absent", colspan: columns.length + 1 }, clipped(absent));
  const own = new Map(audit.policies?.map((totals) => [policyKey(totals), totals]));
  return [
    cell(totalOf(audit), href("audit", audit.name), `${audit.name}, in total`),
    columns.map((column) => {
      const totals = own.get(policyKey(column));
      return totals
        ? cell(readingOf(audit, totals), href("audit", audit.name, column), `${audit.name}, ${column.policy}`)
        : html("td", { class: "cell" }, html("span", { class: "unseen" }, "not in force"));
    }),
  ];
}

/** @param {Audit[]} audits @param {PolicyName[]} columns */
export function grid(audits, columns) {
  const heading = (/** @type {string} */ text, /** @type {string} */ title) =>
    html("th", { scope: "col", class: "policy", title }, html("span", {}, html("bdi", {}, text)));
  const head = html(
    "tr",
    {},
    html("th", { scope: "col" }, "Cluster"),
    html("th", { scope: "col" }, "Audit"),
    heading("Total", "The sum of the columns"),
    columns.map(({ set, policy }) => heading(policy, `${policy}, in set ${set}`)),
    html("td", { class: "rest" }),
  );
  const body = audits.map((audit) =>
    html(
      "tr",
      { "data-key": audit.name },
      html("th", { scope: "row" }, link(href("audit", audit.name), audit.name)),
      html(
        "td",
        {},
        stateBadge(audit),
        Boolean(audit.orphans) && muted(` ${count(audit.orphans ?? 0, "object")} left out`),
      ),
      cells(audit, columns),
      html("td"),
    ),
  );
  return html(
    "div",
    { class: "panel scrolls", "data-key": "grid" },
    html(
      "table",
      {
        class: columns.length > UPRIGHT_COLUMNS ? "grid many" : "grid",
        "aria-label": "Violations by cluster and policy",
        "aria-describedby": "legend",
      },
      html("thead", {}, head),
      html("tbody", {}, body),
    ),
  );
}

export function legend() {
  const entries = [
    ["zero", "0", "none"],
    ["found", "3", "would be denied"],
    ["mild", "3", "warned or recorded"],
    ["incomplete", "?", "incomplete: there may be more"],
    ["unauditable", "n/a", "not auditable"],
    ["blank", "", "not in force"],
  ];
  return html(
    "ul",
    { class: "legend", id: "legend" },
    entries.map(([style, text, meaning]) => html("li", {}, html("span", { class: `cell ${style}` }, text), meaning)),
    html("li", {}, "Arrow keys move between cells."),
  );
}

/** @param {KeyboardEvent} event */
export function moveInGrid(event) {
  const from = event.target instanceof Element && event.target.closest(".grid tbody :is(td, th)");
  const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  if (!(from instanceof HTMLTableCellElement) || !move || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down = 0, right = 0] = move;
  const rows = from.closest("table")?.rows;
  let row = from.closest("tr")?.rowIndex ?? 0;
  let column = from.cellIndex;
  while (rows?.[row] && (down !== 0 || rows[row]?.cells[column])) {
    row += down;
    column += right;
    const next = rows[row]?.cells[column]?.querySelector("a");
    if (next) return next.focus();
  }
}
