// @ts-check
/** Any period of the history, as `fleetgate report` gives it. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { causeOf, count, dated, whole, zone } from "../format.js";
import { empty, footnote, notice, when } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { LISTS } from "../parts/lists.js";
import { step, tokenPages } from "../parts/table.js";
import { trendCharts, trendTiles, violationsIn } from "../parts/trend.js";
import { DAY, monthStart, RECENT, startOf } from "../periods.js";
import { changed } from "../route.js";

/** @import { Field } from "../parts/filters.js" */
/** @import { Query, Route } from "../route.js" */
/** @import { Database, HistoryPage, HistoryRows, Period } from "../types.js" */

const PAGE = 50;
/** The API draws 1,000 days at most. */
const LONGEST_TREND = 998 * DAY;
const PERIODS = { now: "Now", ...RECENT, month: "This month (UTC)", previous: "Last month (UTC)", custom: "From, to…" };

/** @type {Field[]} */
const FIELDS = [
  { name: "cluster", label: "Cluster", hint: "exactly" },
  { name: "namespace", label: "Namespace", hint: "exactly" },
  { name: "policy", label: "Policy", hint: "or its binding" },
  { name: "owner", label: "Owner", hint: "of an exemption" },
  {
    name: "action",
    label: "Action",
    choices: { "": "Any", deny: "deny", warn: "warn", audit: "audit", shadow: "shadow", exempted: "exempted" },
  },
];

/** Links from other pages set it, and it shows only then. */
const SET_FIELD = { name: "set", label: "Policy set", hint: "exactly" };

/** The filters that each list obeys. @type {Record<keyof HistoryRows, string[]>} */
const OBEYED = {
  violations: ["cluster", "namespace", "policy", "owner", "action", "set"],
  exemptions: ["cluster", "namespace", "policy", "owner", "set"],
  gaps: ["cluster"],
  policies: ["cluster", "namespace", "policy", "set"],
  revisions: ["cluster", "set"],
};

/** @param {Query} query */
const periodOf = ({ period = "", from, to }) =>
  Object.hasOwn(PERIODS, period) ? period : from || to ? "custom" : "30d";

/** As in `report`, a date includes its whole day. @param {Query} query */
const endOf = ({ to = "" }) => (/^\d{4}-\d\d-\d\d$/.test(to) ? (new Date(Date.parse(to) + DAY).toJSON() ?? to) : to);

/** @param {Query} query @returns {Promise<Query>} */
async function bounds(query) {
  const period = periodOf(query);
  if (period === "custom") return { from: query.from, to: query.to };
  // By the gateway's clock, as the reader's may be off.
  if (period === "now") return { from: (await api.traffic()).now };
  if (period === "month") return { from: monthStart(0) };
  return period === "previous" ? { from: monthStart(-1), to: monthStart(0) } : { from: startOf(period) };
}

/** @param {Database} database */
const downNotice = ({ state, since, cause, queuedWrites }) =>
  state === "down" &&
  notice(
    "bad",
    "The history's database is down.",
    "This replica has not written to it since ",
    when(since),
    `: ${cause}. Requests are still judged, and ${count(queuedWrites, "write waits", "writes wait")} in memory.`,
  );

/** A period too long to draw is drawn from where the history begins. @param {Query} query @param {Period} period */
function trendOf(query, { from, to, recordedSince }) {
  const tooLong = Date.parse(to) - Date.parse(from) > LONGEST_TREND;
  const begins = Date.parse(recordedSince ?? "");
  return api.trend(
    tooLong && begins > Date.parse(from) && begins < Date.parse(to) ? { ...query, from: recordedSince } : query,
  );
}

/** @param {Route} route @param {string} list */
const listHref = (route, list) => changed(route, { list, continue: "", trail: "" });

/** @param {Query} query @param {string} list */
function downloads(query, list) {
  const file = (/** @type {string} */ text, /** @type {Query} */ more) =>
    html("a", { class: "button", href: api.exportUrl({ ...query, ...more }), download: true }, text);
  return html(
    "nav",
    { class: "pager", "aria-label": "Downloads" },
    "Download",
    file("Report as JSON", { format: "json" }),
    file("Report as CSV", { format: "csv" }),
    file("This list as CSV", { format: "csv", section: list }),
  );
}

/** @template {keyof HistoryRows} List @param {Route} route @param {List} list @param {HistoryPage<List>} page @param {number | undefined} total */
function listSection(route, list, page, total) {
  const { before, back, onwards } = tokenPages(route, page.continue);
  const [first, last] = [before * PAGE + 1, before * PAGE + page.rows.length];
  const all = page.continue ? total : last;
  const ignored = [...FIELDS, SET_FIELD].filter(({ name }) => route.query[name] && !OBEYED[list].includes(name));
  const tabs = Object.entries(LISTS).map(([key, { title }]) =>
    html("a", { class: "button", href: listHref(route, key), "aria-current": key === list && "true" }, title),
  );
  return html(
    "section",
    { id: "list", "aria-label": LISTS[list].title, "data-key": "list" },
    html(
      "header",
      {},
      html("nav", { class: "pager", "aria-label": "Lists" }, tabs),
      (back || onwards) &&
        html(
          "nav",
          { class: "pager", "aria-label": "Pages" },
          `${whole(first)}–${whole(last)}`,
          all !== undefined && ` of ${whole(all)}`,
          step("Previous", back),
          step("Next", onwards),
        ),
    ),
    ignored.length > 0 &&
      footnote(`This list is not filtered by ${ignored.map(({ label }) => label.toLowerCase()).join(" or ")}.`),
    list === "violations" &&
      route.query.owner &&
      footnote("These are the violations that one of this owner's exemptions has covered at some time."),
    page.rows.length > 0 ? LISTS[list].draw(page.rows) : empty(LISTS[list].none),
  );
}

/** @param {Route} route */
async function report(route) {
  const { list: named = "", continue: token } = route.query;
  const list = /** @type {keyof HistoryRows} */ (Object.hasOwn(LISTS, named) ? named : "violations");
  const query = {
    ...(await bounds(route.query)),
    ...Object.fromEntries([...FIELDS, SET_FIELD].map(({ name }) => [name, route.query[name]])),
  };
  const page = await api.history(list, { ...query, limit: String(PAGE), continue: token });
  // A later page keeps the period of the first.
  const period = token ? { ...query, from: page.from, to: page.to } : query;
  const trend = await trendOf(period, page).catch(causeOf);
  const drawn = typeof trend !== "string";
  return [
    page.notes.map((note) => notice("warn", note)),
    html(
      "section",
      { "aria-label": "The period", "data-key": "period" },
      html(
        "header",
        {},
        html("h2", {}, `From ${dated(new Date(page.from))} to ${dated(new Date(page.to))}`),
        downloads(period, list),
      ),
      drawn
        ? [trendTiles(trend, listHref(route, "gaps")), trendCharts(trend)]
        : notice("warn", "The trend cannot be drawn:", trend),
    ),
    listSection(route, list, page, drawn && list === "violations" ? violationsIn(trend) : undefined),
  ];
}

/** @type {import("./index.js").Page} */
export const history = {
  title: () => "History",
  controls(route) {
    const period = periodOf(route.query);
    const times = [
      { name: "from", label: `From (${zone(new Date())})`, time: true },
      { name: "to", label: `To (${zone(new Date())})`, time: true },
    ];
    return filters({ ...route, query: { ...route.query, period, to: endOf(route.query) } }, [
      { name: "period", label: "Period", choices: PERIODS },
      ...(period === "custom" ? times : []),
      ...FIELDS,
      ...(route.query.set ? [SET_FIELD] : []),
    ]);
  },
  async body(route) {
    const database = await api.database();
    const down = downNotice(database);
    try {
      // A database that takes no writes may still be read, or may hang.
      return [down, await (down ? api.within(2, report(route)) : report(route))];
    } catch (error) {
      if (error instanceof api.Refusal) throw error;
      return [
        down,
        notice("bad", "The history cannot be read, so nothing is known about this period.", causeOf(error)),
      ];
    }
  },
};
