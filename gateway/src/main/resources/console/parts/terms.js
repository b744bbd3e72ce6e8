// @ts-check
/** An exemption's terms. */
import { html } from "../dom.js";
import { badge, muted } from "./blocks.js";

/** @param {{scope?: Record<string, string | string[]>, conditional?: boolean}} exemption */
export function scopeCell({ scope = {}, conditional }) {
  const parts = Object.entries(scope).map(([key, value]) =>
    html("div", {}, muted(`${key} `), [value].flat().join(", ")),
  );
  if (conditional) return [parts, html("div", {}, "as its own conditions say")];
  return parts.length > 0 ? parts : badge("warn", "everything");
}
