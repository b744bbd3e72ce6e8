// @ts-check
/** What a policy's result rests on: its checks and manifests as they were then, their values, and its params. */
import { html } from "../dom.js";
import { count } from "../format.js";
import { stringify } from "../json.js";
import { bullets, code, empty, folded, json, muted, source } from "./blocks.js";

/** @import { Check, Definition, Explained, Shown } from "../types.js" */

/** @param {Shown & {path: string}} read */
function valueRead({ path, value, excerpt, absent, withheld }) {
  if (absent || withheld) return [code(path), muted(absent ? " is absent" : " is withheld")];
  return [code(path), muted(" = "), html("code", { class: "value" }, excerpt ?? stringify(value))];
}

/** @param {Check} check */
const failedCheck = ({ source: text, param, values = [], moreValues, valuesWithheld, ...place }) =>
  html(
    "div",
    { class: "check" },
    html("p", { class: "muted" }, "Failed check at ", source(place), param && `, with ${param}`),
    text && html("pre", { tabindex: 0 }, text),
    values.length > 0 && [html("p", { class: "muted" }, "It read:"), bullets(values.map(valueRead), 12)],
    moreValues !== undefined && muted(`It read ${count(moreValues, "more value")}, which the objects show.`),
    valuesWithheld && muted("The values that it read are withheld, since they may come from a Secret."),
  );

/** @param {Shown & {name: string}} param */
function paramValue({ value, excerpt, withheld }) {
  if (withheld) return empty("Withheld: it may hold a Secret's values.");
  return excerpt === undefined
    ? json(value)
    : [html("pre", { tabindex: 0 }, excerpt), muted("The rest is too large to show.")];
}

/** Marks the lines at which the findings' checks begin. @param {Definition} definition @param {Explained} policy */
function manifest({ file, line, text }, { findings = [] }) {
  const marked = new Set(
    findings.flatMap(({ check }) => (line && check?.file === file && check.line > line ? check.line - line : [])),
  );
  return html(
    "pre",
    { tabindex: 0 },
    text.split("\n").map((each, index) => [marked.has(index) ? html("mark", {}, each) : each, "\n"]),
  );
}

/** @param {Explained} policy */
export function evidence(policy) {
  const { checks = [], params = [], definitions = [] } = policy;
  const unquoted = !checks.some((check) => check.source);
  return [
    checks.map(failedCheck),
    params.map((param) =>
      folded(
        param.name === "parameters" ? "Parameters" : `Param ${param.name}`,
        paramValue(param),
        params.length === 1,
      ),
    ),
    definitions.map((each, index) =>
      folded(`${each.name}, as it was then`, manifest(each, policy), unquoted && index === 0),
    ),
  ];
}
