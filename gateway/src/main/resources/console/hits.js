// @ts-check
/** The hits of policies and exemptions: from the history, or else from the replicas' counters. */
import * as api from "./api.js";
import { causeOf, whole } from "./format.js";
import { footnote, link, notice, when } from "./parts/blocks.js";
import { RECENT, startOf } from "./periods.js";
import { changed } from "./route.js";

/** @import { Route } from "./route.js" */
/** @import { HistoryRows, Merged } from "./types.js" */

/** These pages must not wait for a database that hangs. */
const PATIENCE_SECONDS = 3;
const SINCE_START = "Hits are counted since each replica started.";

/** @param {Route} route */
const periodOf = ({ query: { hits = "" } }) => (hits === "start" || Object.hasOwn(RECENT, hits) ? hits : "30d");

export const HITS_FIELD = {
  name: "hits",
  label: "Hits",
  preset: "30d",
  choices: { ...RECENT, start: "Since the replicas started" },
};

/** @template {"policies" | "exemptions"} List @param {List} list @param {string} from */
async function readAll(list, from) {
  const { state, cause, shared } = await api.database();
  if (state === "down") throw new Error(`The database is down: ${cause}`);
  let page = await api.history(list, { from, limit: "1000" });
  const rows = [...page.rows];
  while (page.continue) {
    page = await api.history(list, { continue: page.continue, limit: "1000" });
    rows.push(...page.rows);
  }
  if (!page.recordedSince) throw new Error("The history is empty");
  return { rows, shared, recordedSince: page.recordedSince };
}

/** A slow database must not make the page alternate between the two sources. @type {{key: string, answer: unknown} | undefined} */
let last;

/** @template {"policies" | "exemptions"} List @param {List} list @param {string} from */
async function readSoon(list, from) {
  const key = `${list} ${from}`;
  const reading = readAll(list, from);
  const earlier = /** @type {Awaited<typeof reading> | undefined} */ (last?.key === key ? last.answer : undefined);
  const answer = await api.within(PATIENCE_SECONDS, reading, earlier);
  last = { key, answer };
  return answer;
}

/**
 * Without `rows`, the counters apply. `partial` says that other replicas may have counted more.
 * @template {"policies" | "exemptions"} List @param {List} list @param {Route} route @param {Merged} counters
 * @returns {Promise<{rows?: HistoryRows[List][], since?: string, partial?: boolean, note: import("./dom.js").Child}>}
 */
export async function recordedHits(list, route, { replicas = [] }) {
  const period = periodOf(route);
  if (period === "start") return { note: footnote(SINCE_START) };
  const since = startOf(period);
  try {
    const { rows, shared, recordedSince } = await readSoon(list, since);
    const partial = !shared && replicas.some(({ self }) => !self);
    const counted = [
      "Hits are counted since ",
      Date.parse(recordedSince) > Date.parse(since) ? [when(recordedSince), ", when the history begins"] : when(since),
      ".",
    ];
    const note = partial
      ? notice(
          "warn",
          "The history lacks the hits of replicas with other state folders.",
          counted,
          " ",
          link(changed(route, { hits: "start" }), "Show what all replicas counted since they started"),
        )
      : footnote(counted);
    return { rows, since, partial, note };
  } catch (error) {
    const title = "The history cannot be read, so earlier hits are missing.";
    return {
      note: notice("warn", title, `${SINCE_START} What shows none may have had some before. ${causeOf(error)}.`),
    };
  }
}

/** @param {number} hits @param {boolean | undefined} partial */
export const hitsText = (hits, partial) => (partial ? `≥${whole(hits)}` : whole(hits));
