// @ts-check
/** All clusters, the unhealthy ones first. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { count, decimal, matches, pairs, shortRevision, whole } from "../format.js";
import { healthOf, SET_TONES } from "../health.js";
import {
  badge,
  clipped,
  code,
  empty,
  folded,
  link,
  muted,
  section,
  silentReplicas,
  tiles,
  when,
} from "../parts/blocks.js";
import { chart, deniedIn, rate, rateTiles, sparkline } from "../parts/charts.js";
import { filters } from "../parts/filters.js";
import { listed, problemNotices } from "../parts/problems.js";
import { paged, table } from "../parts/table.js";
import { href } from "../route.js";

/** @import { Cluster, PolicySet, Series, Status, Traffic } from "../types.js" */
/** @typedef {{cluster: Cluster, series: Series | undefined, health: ReturnType<typeof healthOf>}} Row */

/** @param {PolicySet[]} sets */
const setTable = (sets) =>
  table("Policy sets", sets, ({ name }) => name, [
    { name: "Policy set", heads: true, cell: ({ name }) => name },
    { name: "Applies to", cell: ({ tenant }) => (tenant ? "a tenant's namespaces" : "whole clusters") },
    { name: "State", cell: ({ state }) => badge(SET_TONES[state], state) },
    { name: "Active revision", cell: ({ revision }) => (revision ? code(shortRevision(revision)) : muted("none")) },
    ...(sets.some(({ git }) => git) ? [{ name: "Fetched from Git", cell: gitCell }] : []),
  ]);

/** @param {Status["policySets"][number]} set */
function gitCell({ git }) {
  if (!git) return muted("on disk");
  return html("div", { class: "line" }, code(git.ref), git.fetchedAt ? when(git.fetchedAt) : muted("not yet"));
}

/** @param {Row} row */
function healthCell({ cluster, health: { tone, label, troubles } }) {
  return html(
    "div",
    { class: "line" },
    badge(tone, label),
    cluster.observe && badge("info", "Observing"),
    clipped(troubles.map(({ text }) => text).join("; ")),
  );
}

/** @param {Row} row */
function cachesCell({ cluster: { caches, type } }) {
  if (caches.length === 0) return muted(type === "snapshot" ? "snapshot" : "none");
  return `${caches.filter(({ state }) => state === "synced").length} of ${caches.length} synced`;
}

/** @param {Row[]} rows @param {Status} status @param {Traffic} traffic */
function clusterTable(rows, { config }, traffic) {
  /** @param {Row} row @param {"requests" | "denials"} kind */
  const trend = ({ series }, kind) => {
    if (!series) return muted("no traffic");
    const counts = kind === "denials" ? deniedIn(series) : series.requests;
    return html("div", { class: "trend" }, decimal(rate(traffic, counts)), sparkline(counts, kind));
  };
  return table("Clusters", rows, ({ cluster }) => cluster.name, [
    {
      name: "Cluster",
      style: "tight",
      heads: true,
      cell: ({ cluster }) => link(href("fleet", cluster.name), cluster.name),
    },
    { name: "Health", style: "shrinks wide", cell: healthCell },
    { name: "Labels", style: "shrinks narrow muted", cell: ({ cluster }) => clipped(pairs(cluster.labels).join(", ")) },
    { name: "Caches", style: "tight", cell: cachesCell },
    {
      name: "Policies",
      style: "number",
      cell: ({ cluster }) => [
        whole(cluster.policies),
        muted(
          " at ",
          cluster.pendingPolicySets.length > 0
            ? "an earlier revision"
            : cluster.stagedPolicySets.length > 0
              ? "its stage's revision"
              : code(shortRevision(config.revision)),
        ),
      ],
    },
    { name: "Requests / min", style: "number", cell: (row) => trend(row, "requests") },
    { name: "Denials / min", style: "number", cell: (row) => trend(row, "denials") },
  ]);
}

/** @type {import("./index.js").Page} */
export const fleet = {
  title: () => "Fleet",
  listsProblems: true,
  controls: (route) =>
    filters(route, [
      { name: "q", label: "Cluster", hint: "name or label" },
      { name: "health", label: "Health", choices: { "": "Any", troubled: "Needs attention" } },
    ]),
  async body(route) {
    const [status, traffic] = await Promise.all([api.status(), api.traffic()]);
    const { revision, loadedAt, warnings } = status.config;
    const series = new Map(traffic.clusters.map((each) => [each.name, each]));
    const all = status.clusters
      .map((cluster) => ({
        cluster,
        series: series.get(cluster.name),
        health: healthOf(cluster, series.get(cluster.name)),
      }))
      .sort((a, b) => a.health.rank - b.health.rank);
    const troubled = all.filter(({ health }) => health.troubles.length > 0);
    const chosen = (route.query.health ? troubled : all).filter(({ cluster }) =>
      matches(route.query.q, [cluster.name, ...pairs(cluster.labels)]),
    );
    const { rows, pager } = paged(route, chosen);
    return [
      problemNotices(status),
      silentReplicas(traffic),
      tiles([
        {
          name: "Healthy clusters",
          value: `${whole(all.length - troubled.length)} of ${whole(all.length)}`,
          tone: troubled.length > 0 && "warn",
          note:
            troubled.length > 0
              ? link(
                  href("fleet", "", { health: "troubled" }),
                  count(troubled.length, "needs attention", "need attention"),
                )
              : "None needs attention",
        },
        ...rateTiles(traffic, traffic.total),
        { name: "Policy revision", value: code(shortRevision(revision)), note: ["Loaded ", when(loadedAt)] },
      ]),
      chart(traffic, traffic.total),
      section(
        "Clusters",
        rows.length > 0
          ? clusterTable(rows, status, traffic)
          : empty(all.length > 0 ? "No cluster matches the filter." : "There are no clusters."),
        pager,
      ),
      status.policySets.length > 0 &&
        folded(
          count(status.policySets.length, "policy set"),
          setTable(status.policySets),
          status.policySets.length <= 10,
        ),
      warnings.length > 0 && folded(`${count(warnings.length, "warning")} about the configuration`, listed(warnings)),
    ];
  },
};
