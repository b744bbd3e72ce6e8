// @ts-check
/** The small pieces that pages are made of. */
import { html } from "../dom.js";
import { count, moment, place, whole } from "../format.js";
import { stringify } from "../json.js";

/** @import { Child, Children } from "../dom.js" */
/** @typedef {"good" | "bad" | "warn" | "info" | "plain"} Tone */

/** @param {Tone} tone @param {Child} text */
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);

/** @param {Children} text */
export const muted = (...text) => html("span", { class: "muted" }, text);

/** @param {string} text */
export const code = (text) => html("code", {}, text);

/** Shows only the end of the path, which identifies the file. @param {{file?: string, line?: number}} where */
export const source = (where) =>
  html("code", { title: place(where) }, place(where).replace(/^.+\/([^/]+\/[^/]+)$/, "…/$1"));

/** @param {string} target from `href` @param {Children} text */
export const link = (target, ...text) => html("a", { href: target }, text);

/** @param {string} time in RFC 3339 */
export const when = (time) => html("time", { datetime: time, title: time }, moment(new Date(time)));

/** @param {Children} text */
export const empty = (...text) => html("p", { class: "empty" }, text);

/** @param {Children} text */
export const footnote = (...text) => html("p", { class: "footnote" }, text);

/** One line, cut to fit. @param {string} text */
export const clipped = (text) => html("span", { class: "clipped", title: text }, text);

/** @param {Tone} tone @param {string} title @param {Children} text */
export const notice = (tone, title, ...text) =>
  html("div", { class: `notice ${tone}`, "data-key": title }, html("strong", {}, title), " ", text);

/** Those after the first few are folded. @param {Children} items @returns {Child} */
export function bullets(items, most = 10) {
  const list = (/** @type {Children} */ some) =>
    html(
      "ul",
      {},
      some.map((item) => html("li", {}, item)),
    );
  return [
    list(items.slice(0, most)),
    items.length > most &&
      html("details", {}, html("summary", {}, `and ${whole(items.length - most)} more`), list(items.slice(most))),
  ];
}

/** @param {string} title @param {Child} body @param {Child} [aside] */
export const section = (title, body, aside) =>
  html("section", { "data-key": title }, html("header", {}, html("h2", {}, title), aside), body);

/** @param {string} title @param {Child} body */
export const folded = (title, body, open = false) =>
  html("details", { open, "data-key": title }, html("summary", {}, title), body);

/** @param {unknown} value */
export const json = (value) => html("pre", { tabindex: 0 }, stringify(value, 2));

/** Leaves out what has no value. @param {Record<string, Child>} values */
export const properties = (values) =>
  html(
    "dl",
    { class: "properties" },
    Object.entries(values).map(([name, value]) => value && [html("dt", {}, name), html("dd", {}, value)]),
  );

/** @param {{name: string, value: Child, note: Child, tone?: Tone | false}[]} figures */
export const tiles = (figures) =>
  html(
    "dl",
    { class: "tiles" },
    figures.map(({ name, value, note, tone }) =>
      html("div", { class: tone }, html("dt", {}, name), html("dd", {}, value), html("dd", {}, note)),
    ),
  );

/** @param {import("../types.js").Merged} answer */
export function silentReplicas({ replicas = [] }) {
  const silent = replicas.filter((replica) => !replica.ok);
  return (
    silent.length > 0 &&
    notice(
      "warn",
      `${count(silent.length, "replica")} did not answer, so this is not everything.`,
      bullets(silent.map(({ url, error }) => `${url}: ${error}`)),
    )
  );
}
