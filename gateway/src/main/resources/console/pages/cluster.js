// @ts-check
/** One cluster: its health, traffic, settings, caches, native policies and last denials. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { pairs, shortRevision, whole, words } from "../format.js";
import { cacheTone, healthOf, nativeTone, registrationTone } from "../health.js";
import {
  badge,
  bullets,
  code,
  empty,
  link,
  muted,
  notice,
  properties,
  section,
  silentReplicas,
  tiles,
  when,
} from "../parts/blocks.js";
import { chart, rateTiles } from "../parts/charts.js";
import { paged, table } from "../parts/table.js";
import { decisionTable, droppedNotice, VERDICT_FILTERS } from "../parts/verdicts.js";
import { href } from "../route.js";

/** @import { Cluster, NativePolicies, PolicySet } from "../types.js" */

/** @param {Cluster} cluster */
function caches({ caches, type }) {
  if (caches.length === 0) return empty(type === "snapshot" ? "A snapshot needs no cache." : "Nothing is cached.");
  return table("Caches", caches, ({ apiVersion, kind, set = "" }) => `${apiVersion} ${kind} ${set}`, [
    { name: "Kind", style: "tight", heads: true, cell: ({ kind, set }) => [kind, set && muted(` for ${set}`)] },
    { name: "API version", style: "tight muted", cell: ({ apiVersion }) => apiVersion },
    {
      name: "State",
      style: "wraps",
      cell: ({ state, detail, fix }) => [badge(cacheTone(state), words(state)), " ", detail, fix && `; ${fix}`],
    },
    { name: "Objects", style: "number", cell: ({ objects }) => whole(objects) },
  ]);
}

/** Those that need the gateway come first. @param {import("../route.js").Route} route @param {NativePolicies} native */
function outage(route, { state, policies }) {
  const sorted = ["gateway", "cluster", "none"].flatMap((by) => policies.filter((each) => each.enforcedBy === by));
  const { rows, pager } = paged(route, sorted);
  return section(
    "In an outage of the gateway",
    rows.length === 0
      ? empty(state === "unknown" ? "The cluster could not be checked." : "It has no policy.")
      : table("Policies in an outage", rows, ({ set, policy }) => `${set} ${policy}`, [
          { name: "Policy", style: "wraps", heads: true, cell: ({ policy }) => policy },
          { name: "Set", style: "tight muted", cell: ({ set }) => set },
          {
            name: "Survives",
            style: "wraps",
            cell: ({ survivesOutage, reason }) => [
              survivesOutage ? badge("good", "yes") : badge("plain", "no"),
              reason && ` ${reason}`,
            ],
          },
        ]),
    pager,
  );
}

/** @param {NonNullable<Cluster["token"]>} token */
const renewal = ({ state, issued, expires, detail, fix }) => [
  state === "ok" ? badge("good", "renewing") : badge("warn", "renewal failing"),
  " issued ",
  when(issued),
  ", expires ",
  when(expires),
  detail && html("div", {}, detail),
  fix && html("div", {}, code(fix)),
];

/** The API lists this many at most. */
const LISTED_PERMISSIONS = 20;

/** @param {Cluster} cluster @param {string | undefined} fix */
const permissions = ({ missingPermissions = [] }, fix) =>
  missingPermissions.length > 0 &&
  notice(
    "warn",
    missingPermissions.length < LISTED_PERMISSIONS
      ? "Missing permissions:"
      : `The first ${LISTED_PERMISSIONS} missing permissions:`,
    bullets(missingPermissions),
    fix && code(fix),
  );

/** @param {Cluster} cluster @param {PolicySet[]} sets */
const setsOf = ({ policySets, unavailablePolicySets, pendingPolicySets, stagedPolicySets }, sets) =>
  sets
    .filter(({ name }) => policySets.includes(name))
    .map((set) => {
      const earlier = pendingPolicySets.find(({ name }) => name === set.name);
      const staged = stagedPolicySets.find(({ name }) => name === set.name);
      return earlier ? { ...earlier, state: "earlier revision" } : { ...set, ...staged };
    })
    .map(({ name, state, revision = "" }) =>
      html(
        "div",
        {},
        `${name} `,
        unavailablePolicySets.includes(name)
          ? badge("bad", "unavailable")
          : [code(shortRevision(revision)), " ", state !== "current" && state !== "pending" && badge("warn", state)],
      ),
    );

/** @param {Cluster} cluster @param {Element[]} sets */
const settings = ({ type, origin, agents, labels, failurePolicy, observe, registration, native, token }, sets) =>
  html(
    "div",
    { class: "panel padded" },
    properties({
      Source: [type, origin && `, from ${origin}`, agents !== undefined && `, ${agents} connected`],
      Labels: pairs(labels).join(", "),
      "Policy sets": sets.length > 0 && sets,
      "Failure policy": failurePolicy,
      Verdicts: observe ? "only observed, never enforced" : "enforced",
      Registration: registration && [
        badge(registrationTone(registration.state), words(registration.state)),
        " ",
        registration.detail,
      ],
      Token: token && renewal(token),
      "Native policies": native && [badge(nativeTone(native.state), words(native.state)), " ", native.detail],
    }),
  );

/** @type {import("./index.js").Page} */
export const cluster = {
  title: ({ item }) => `Cluster ${item}`,
  controls: ({ item }) =>
    html(
      "nav",
      { class: "actions", "aria-label": "More on this cluster" },
      link(href("decisions", "", { cluster: item }), "All decisions"),
      link(href("audit", item), "Audit results"),
      link(href("history", "", { cluster: item }), "History"),
    ),
  async body(route) {
    const { item } = route;
    const { clusters, config, policySets, rbac } = await api.status();
    const found = clusters.find(({ name }) => name === item);
    if (!found) return empty("This replica serves no cluster of that name.");
    const verdict = found.observe ? "observed" : "denied";
    const [traffic, denials, native] = await Promise.all([
      api.traffic(),
      api.decisions({ cluster: item, ...VERDICT_FILTERS[verdict]?.query, limit: "8" }, 10),
      api.nativePolicies(item),
    ]);
    const series = traffic.clusters.find(({ name }) => name === item);
    const { tone, label, troubles } = healthOf(found, series);
    return [
      troubles.length > 0 && notice(tone, `${label}.`, bullets(troubles.map(({ text }) => text))),
      permissions(found, rbac.fix),
      silentReplicas(traffic),
      droppedNotice(denials),
      tiles([
        { name: "Health", value: label, note: "As this replica sees it", tone },
        ...(series ? rateTiles(traffic, series) : []),
        {
          name: "Policies in force",
          value: whole(found.policies),
          note:
            found.pendingPolicySets.length > 0
              ? "At an earlier revision"
              : found.stagedPolicySets.length > 0
                ? link(href("rollouts"), "At its stage's revision")
                : ["Revision ", code(shortRevision(config.revision))],
        },
      ]),
      series && chart(traffic, series),
      section(
        found.observe ? "Last requests that would be denied" : "Last denials",
        denials.decisions.length > 0
          ? decisionTable(denials.decisions)
          : empty(
              denials.recording === "none"
                ? "Decisions are not being recorded."
                : "None was found in the recent records.",
            ),
        link(href("decisions", "", { cluster: item, verdict }), "All of them"),
      ),
      html(
        "div",
        { class: "columns" },
        section("Caches", caches(found)),
        section("Settings", settings(found, setsOf(found, policySets))),
      ),
      outage(route, native),
    ];
  },
};
