// @ts-check
/** An exemption's terms. */
import { html } from "../dom.js";
import { stringify } from "../json.js";
import { badge, code, muted } from "./blocks.js";

/** @param {{scope?: Record<string, string | string[]>, conditions?: Record<string, unknown>}} exemption */
export function scopeCell({ scope = {}, conditions = {} }) {
  const parts = [
    ...Object.entries(scope).map(([key, value]) => html("div", {}, muted(`${key} `), [value].flat().join(", "))),
    ...Object.entries(conditions).map(([key, value]) => html("div", {}, muted(`${key} `), code(stringify(value)))),
  ];
  return parts.length > 0 ? parts : badge("warn", "everything");
}

/** A ValidatingPolicy reads such a PolicyException's values itself, so no use is counted. @param {{conditions?: Record<string, unknown>}} exemption */
export const isUncounted = ({ conditions = {} }) =>
  [conditions.images, conditions.allowedValues].some((values) => Array.isArray(values) && values.length > 0);
