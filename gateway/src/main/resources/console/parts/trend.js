// @ts-check
/** A period of the history, in figures and in charts. */
import { clock, count, sum, whole, zone } from "../format.js";
import { link, tiles } from "./blocks.js";
import { barChart, UNRECORDED } from "./charts.js";

/** @import { Point, Trend } from "../types.js" */

const STEPS = { hour: 3_600_000, day: 86_400_000 };
const GAP = { style: "gap", name: "Uncertain" };
const LOCAL_DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const UTC_DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** @param {Point} point */
const ended = ({ resolved, untracked }) => resolved + untracked;

/** How many violations stood at any time in the period. @param {Trend} trend */
export const violationsIn = ({ points }) => (points.at(-1)?.open ?? 0) + sum(points.map(ended));

/** @param {Trend} trend @param {Point} point */
function doubtOf({ from, recordedSince, step }, { time, clustersWithGaps }) {
  const since = recordedSince ? Date.parse(recordedSince) : Number.POSITIVE_INFINITY;
  if (since >= Date.parse(time) + STEPS[step]) return UNRECORDED;
  return clustersWithGaps > 0 || since > Math.max(Date.parse(time), Date.parse(from)) ? GAP : undefined;
}

/** @param {Trend} trend @param {string} gapsHref */
export function trendTiles(trend, gapsHref) {
  const { points, step } = trend;
  const gaps = points.filter(({ clustersWithGaps }) => clustersWithGaps > 0).length;
  const recorded = points.some((point) => doubtOf(trend, point) !== UNRECORDED);
  if (!recorded) return false;
  const untracked = sum(points.map((point) => point.untracked));
  const last = points.at(-1);
  return tiles([
    {
      name: "Violations",
      value: whole(violationsIn(trend)),
      note: `${whole(sum(points.map(({ opened }) => opened)))} first seen in the period${gaps > 0 ? "; gaps may hide more" : ""}`,
      tone: gaps > 0 && "warn",
    },
    {
      name: "Standing",
      value: whole(last?.open ?? 0),
      note: `at the end of the period${last?.clustersWithGaps ? ", as far as is known" : ""}`,
      tone: Boolean(last?.clustersWithGaps) && "warn",
    },
    {
      name: "Ended",
      value: whole(sum(points.map(ended))),
      note:
        untracked > 0
          ? `${whole(untracked)} of them are only no longer tracked`
          : "mended, exempted, or their policy changed",
    },
    {
      name: step === "day" ? "Days with gaps" : "Hours with gaps",
      value: whole(gaps),
      note: gaps > 0 ? link(gapsHref, "See what may be missing") : "in the time that was recorded",
      tone: gaps > 0 && "warn",
    },
  ]);
}

/** @param {Trend} trend */
export function trendCharts(trend) {
  const { points, step } = trend;
  const [first] = points;
  if (!first || points.length < 2) return false;
  const startOf = (/** @type {number} */ index) => new Date(Date.parse(first.time) + index * STEPS[step]);
  const doubts = points.map((point) => doubtOf(trend, point));
  const uncertain = `${whole(doubts.filter(Boolean).length)} of ${count(points.length, step)} are uncertain`;
  const common = {
    unit: step === "day" ? "days in UTC" : `times in ${zone(startOf(points.length))}`,
    timeOf: (/** @type {number} */ index) =>
      step === "day"
        ? UTC_DAY.format(startOf(index))
        : `${LOCAL_DAY.format(startOf(index))} ${clock(startOf(index)).slice(0, 5)}`,
    filling: startOf(points.length).getTime() > Date.now(),
    doubts,
  };
  const hits = (/** @type {string} */ effect) => points.map((point) => point.hits?.[effect] ?? 0);
  return [
    barChart({
      ...common,
      title: `Violations by ${step}`,
      summary: `${count(violationsIn(trend), "violation")}; ${uncertain}`,
      layers: [
        { style: "requests", name: "Standing", counts: points.map(({ open }) => open) },
        { style: "ended", name: "Ended", counts: points.map(ended) },
      ],
    }),
    first.hits &&
      barChart({
        ...common,
        title: `Policies' denials by ${step}`,
        summary: `Denied ${whole(sum(hits("deny")))}, would deny ${whole(sum(hits("observed_deny")))}; ${uncertain}`,
        layers: [
          { style: "denials", name: "Denied", counts: hits("deny") },
          { style: "observed", name: "Would deny", counts: hits("observed_deny") },
        ],
      }),
  ];
}
