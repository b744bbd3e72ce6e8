// @ts-check
/** Each policy set's rollout: its stages, and what its trial has found. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { shortRevision, whole } from "../format.js";
import { badge, code, empty, footnote, link, notice, section, tiles, when } from "../parts/blocks.js";
import { table } from "../parts/table.js";
import { href } from "../route.js";

/** @import { Rollout, RolloutStage, TrialExample } from "../types.js" */
/** @import { Tone } from "../parts/blocks.js" */

/** @type {Record<string, Tone>} */
const TONES = { complete: "good", in_force: "good", trial: "info", awaiting_approval: "warn", halted: "bad" };

/** @type {Record<string, string>} */
const FINDINGS = {
  newDenials: "Newly denied",
  errors: "Errors",
  changedMutations: "Mutated differently",
  newlyAllowed: "Newly allowed",
  newlyFlagged: "Stored, newly flagged",
  incompleteAudits: "Incomplete audit",
};

/** @param {string} state */
const stateBadge = (state) => badge(TONES[state] ?? "plain", state.replace("_", " "));

/** @param {string} set @param {RolloutStage[]} stages */
const stageTable = (set, stages) =>
  table(`Stages of ${set}`, stages, ({ stage }) => String(stage), [
    { name: "Stage", heads: true, cell: ({ stage }) => String(stage) },
    { name: "Selector", style: "wraps", cell: ({ clusterSelector }) => clusterSelector || "all others" },
    { name: "Clusters", style: "number", cell: ({ clusters }) => whole(clusters) },
    { name: "Trial", style: "number", cell: ({ trialSeconds }) => `${whole(trialSeconds)} s` },
    { name: "In force", cell: ({ revision }) => code(shortRevision(revision)) },
    { name: "State", cell: ({ state }) => stateBadge(state) },
    { name: "Result", style: "wraps muted", cell: ({ result }) => result },
  ]);

/** @param {string} set @param {TrialExample[]} examples */
function exampleTable(set, examples) {
  const order = Object.keys(FINDINGS);
  const rows = [...examples].sort((a, b) => order.indexOf(a.type) - order.indexOf(b.type));
  return table(`Examples of ${set}`, rows, (row) => String(examples.indexOf(row)), [
    { name: "Finding", heads: true, cell: ({ type }) => FINDINGS[type] },
    { name: "Cluster", cell: ({ cluster }) => link(href("fleet", cluster), cluster) },
    { name: "User", style: "wraps", cell: ({ user }) => user },
    {
      name: "Object",
      style: "wraps",
      cell: ({ operation, kind, namespace, name }) =>
        [operation, kind, namespace ? `${namespace}/${name}` : name].filter(Boolean).join(" "),
    },
    { name: "Policy", style: "wraps", cell: ({ policy }) => policy },
    { name: "Message", style: "wraps", cell: ({ message }) => message },
  ]);
}

/** @param {string} set @param {NonNullable<Rollout["trial"]>} trial */
const findings = (set, { stage, observedSeconds, counts, examples }) => [
  tiles([
    {
      name: `Compared in stage ${stage}`,
      value: whole(counts.requests ?? 0),
      note: `in ${whole(observedSeconds)} s; ${whole((counts.dropped ?? 0) + (counts.undetermined ?? 0))} could not be`,
    },
    ...["newDenials", "errors", "changedMutations", "newlyFlagged"].map((key) => ({
      name: FINDINGS[key] ?? key,
      value: whole(counts[key] ?? 0),
      note: key === "newlyFlagged" ? `of ${whole(counts.audited ?? 0)} objects` : "requests",
    })),
  ]),
  examples.length > 0 && exampleTable(set, examples),
];

/** @param {Rollout} rollout */
const rolloutSection = ({ set, state, revision = "", since, cause, paused, notes = [], stages = [], trial }) =>
  section(
    set,
    [
      paused && notice("warn", "Paused on this replica:", paused),
      cause &&
        notice(TONES[state] ?? "plain", state === "halted" || state === "aborted" ? "Stopped:" : "Waiting:", cause),
      stageTable(set, stages),
      trial && findings(set, trial),
      notes.map((note) => footnote(note)),
    ],
    html("span", {}, code(shortRevision(revision)), " ", stateBadge(state), since && [" since ", when(since)]),
  );

/** @type {import("./index.js").Page} */
export const rollouts = {
  title: () => "Rollouts",
  async body() {
    const all = [...(await api.rollouts()).rollouts];
    all.sort((a, b) => Number(a.state === "complete") - Number(b.state === "complete"));
    return all.length === 0
      ? empty("No policy set has a rollout, so each change is in force in every cluster at once.")
      : [
          all.map(rolloutSection),
          footnote("To decide a rollout, run ", code("fleetgate rollout"), " with --promote or --abort."),
        ];
  },
};
