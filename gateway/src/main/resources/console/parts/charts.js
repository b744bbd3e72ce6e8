// @ts-check
/** Counts over time. */
import { html, svg } from "../dom.js";
import { clock, decimal, moment, sum, whole, zone } from "../format.js";
import { muted } from "./blocks.js";

/** @import { Series, Traffic } from "../types.js" */

const AVERAGED_STEPS = 5;

export const UNRECORDED = { style: "unrecorded", name: "Not recorded" };

/** The rate per minute over the last steps, by the gateway's clock. @param {Traffic} traffic @param {number[]} counts */
export function rate({ start, step, countedFrom, now }, counts) {
  const first = Date.parse(start) + (counts.length - AVERAGED_STEPS) * step * 1000;
  // The time before the gateway started must not dilute the average.
  const minutes = (Date.parse(now) - Math.max(first, Date.parse(countedFrom))) / 60_000;
  return sum(counts.slice(-AVERAGED_STEPS)) / Math.max(1, minutes);
}

/** The requests that were really denied, for whatever cause. @param {Series} series */
export const deniedIn = ({ denials, unavailable, observed }) =>
  denials.map((each, index) => Math.max(0, each + (unavailable[index] ?? 0) - (observed[index] ?? 0)));

/** @param {number[]} counts @param {"requests" | "denials"} kind */
export function sparkline(counts, kind) {
  const top = Math.max(1, ...counts);
  const bars = counts.map((each, index) => (each > 0 ? `M${index} 20h1v-${1 + (19 * each) / top}h-1z` : "")).join("");
  return svg(
    "svg",
    {
      class: "sparkline",
      viewBox: `0 0 ${counts.length} 20`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${whole(sum(counts))} in the last hour`,
    },
    svg("path", { class: kind, d: bars }),
  );
}

/** The top of the axis: a round number whose half is an integer. @param {number} most */
function ceiling(most) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(Math.max(1, most) / 2)));
  return Math.max(1, Math.ceil(most / unit)) * unit;
}

/**
 * @typedef {object} Bars
 * @property {string} title
 * @property {string} unit such as `times in UTC`
 * @property {string} summary for those who cannot see it
 * @property {{style: string, name: string, counts: number[]}[]} layers from the bottom up
 * @property {(index: number) => string} timeOf
 * @property {boolean} filling whether the last step has not ended
 * @property {({style: string, name: string} | undefined)[]} [doubts] why a step's counts may be too low
 */

/** @param {Bars["layers"]} layers @param {(counts: number[]) => number} of */
const totals = (layers, of) => layers.map(({ name, counts }) => `${name} ${whole(of(counts))}`).join(", ");

/** @param {Bars} bars */
export function barChart({ title, unit, summary, layers, timeOf, filling, doubts = [] }) {
  const steps = (layers[0]?.counts ?? []).map((_, index) => layers.map(({ counts }) => counts[index] ?? 0));
  const top = ceiling(Math.max(...steps.map(sum)));
  const bars = steps.map((heights, index) => {
    const doubt = doubts[index];
    const counted = doubt === UNRECORDED && sum(heights) === 0 ? "" : totals(layers, (counts) => counts[index] ?? 0);
    return svg(
      "g",
      { class: (Boolean(doubt) || (filling && index === steps.length - 1)) && "filling" },
      svg("title", {}, `${timeOf(index)}: ${[counted, doubt?.name].filter(Boolean).join(". ")}`),
      doubt && svg("rect", { class: doubt.style, x: index, width: 1, height: top }),
      layers.map(({ style }, layer) =>
        svg("rect", {
          class: style,
          x: index + 0.12,
          width: 0.76,
          y: top - sum(heights.slice(0, layer + 1)),
          height: heights[layer],
        }),
      ),
    );
  });
  const spans = (/** @type {string[]} */ texts) => texts.map((text) => html("span", {}, text));
  // Each label stands at the edge of a step.
  const parts = [4, 3, 2].find((each) => steps.length % each === 0) ?? 1;
  return html(
    "figure",
    { class: "panel chart", "data-key": title },
    html(
      "figcaption",
      {},
      html("strong", {}, title, muted(` · ${unit}`)),
      [...layers.toReversed(), ...new Set(doubts)].map(
        (key) => key && html("span", { class: `key ${key.style}` }, key.name),
      ),
    ),
    html("div", { class: "scale", "aria-hidden": "true" }, spans([top, top / 2, 0].map(whole))),
    svg(
      "svg",
      { viewBox: `0 0 ${steps.length} ${top}`, preserveAspectRatio: "none", role: "img", "aria-label": summary },
      bars,
    ),
    html(
      "div",
      { class: "times", "aria-hidden": "true" },
      spans(Array.from({ length: parts + 1 }, (_, part) => timeOf((part * steps.length) / parts))),
    ),
  );
}

/** @param {Traffic} traffic @param {Series} series */
export function chart({ start, step, countedFrom, now }, series) {
  const denied = deniedIn(series);
  const { requests, observed, refused } = series;
  const allowed = requests.map((all, index) => all - (denied[index] ?? 0) - (observed[index] ?? 0));
  const layers = [
    { style: "refused", name: "HTTP error", counts: refused },
    { style: "denials", name: "Denied", counts: denied },
    { style: "observed", name: "Would deny", counts: observed },
    { style: "requests", name: "Allowed", counts: allowed },
  ];
  return barChart({
    title: "Requests per minute",
    unit: `times in ${zone(new Date(now))}`,
    summary: `In the last hour: ${totals(layers, sum)}`,
    layers,
    timeOf: (index) => clock(new Date(Date.parse(start) + index * step * 1000)).slice(0, 5),
    filling: true,
    // The time before the gateway started is not a time without requests.
    doubts: requests.map((_, index) =>
      Date.parse(start) + (index + 1) * step * 1000 <= Date.parse(countedFrom) ? UNRECORDED : undefined,
    ),
  });
}

/** @param {Traffic} traffic @param {Series} series */
export function rateTiles(traffic, series) {
  const denied = deniedIn(series);
  const observed = sum(series.observed);
  const { start, countedFrom } = traffic;
  const period = countedFrom === start ? "in the last hour" : `since ${moment(new Date(countedFrom))}`;
  return [
    {
      name: "Requests per minute",
      value: decimal(rate(traffic, series.requests)),
      note: `${whole(sum(series.requests))} ${period}`,
    },
    {
      name: "Denials per minute",
      value: decimal(rate(traffic, denied)),
      note: [`${whole(sum(denied))} ${period}`, observed > 0 && `, and ${whole(observed)} only observed`],
    },
  ];
}
