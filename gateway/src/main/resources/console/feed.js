// @ts-check
/** The newest decisions for one filter, kept current by asking only for what is new. */
import * as api from "./api.js";
import { search } from "./route.js";

/** @import { Parameters } from "./route.js" */
/** @import { Decisions, Summary } from "./types.js" */

const PAGE = 50;

/** @type {{filter: string, list: Decisions} | undefined} */
let current;

/** @param {Summary} decision */
export const keyOf = (decision) => `${decision.recorded} ${decision.cluster} ${decision.uid}`;

/** @param {Parameters} query @param {Decisions | undefined} known */
async function update(query, known) {
  if (!known?.latest || query.until) return api.decisions(query);
  const since = Date.parse(String(query.since)) > Date.parse(known.latest) ? query.since : known.latest;
  const news = await api.decisions({ ...query, since });
  // There would be a gap between the new rows and the known ones.
  if (news.continue) return api.decisions(query);
  const unique = new Map([...news.decisions, ...known.decisions].map((each) => [keyOf(each), each]));
  const all = [...unique.values()].sort((a, b) => b.recorded.localeCompare(a.recorded));
  // A bare timestamp continues below all the records that have it.
  const end = all.length > PAGE ? all[PAGE - 1]?.recorded : undefined;
  return {
    ...news,
    decisions: end ? all.filter(({ recorded }) => recorded >= end) : all,
    problems: known.problems,
    continue: end ?? known.continue,
    latest: news.latest || known.latest,
  };
}

/** @param {Parameters} query @param {boolean} still whether to leave a known list as it is */
export async function feed(query, still) {
  const filter = search(query);
  const known = current?.filter === filter ? current.list : undefined;
  if (known && still) return known;
  const list = await update({ ...query, limit: String(PAGE) }, known);
  current = { filter, list };
  return list;
}
