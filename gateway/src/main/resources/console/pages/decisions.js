// @ts-check
/** Decisions as they happen. */
import { html } from "../dom.js";
import { feed } from "../feed.js";
import { count } from "../format.js";
import { bullets, empty, muted, notice, silentReplicas } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { step } from "../parts/table.js";
import { decisionTable, recordingNotice } from "../parts/verdicts.js";
import { changed } from "../route.js";

/** @type {import("../parts/filters.js").Field[]} */
const FIELDS = [
  { name: "cluster", label: "Cluster", hint: "exactly" },
  { name: "namespace", label: "Namespace", hint: "exactly" },
  { name: "name", label: "Name", hint: "contains" },
  { name: "user", label: "User", hint: "contains" },
  { name: "policy", label: "Policy", hint: "exactly" },
  {
    name: "verdict",
    label: "Verdict",
    choices: {
      "": "Any",
      allowed: "Allowed",
      denied: "Denied",
      unknown_namespace: "Unknown namespace",
      unavailable: "Facts unavailable",
    },
  },
];

/** @param {import("../route.js").Query} query @param {boolean} held */
function stateOf({ paused, continue: older }, held) {
  if (older) return "Older decisions";
  if (paused) return "Paused";
  return held ? "Held while you are in the list" : "Live";
}

/** @type {import("./index.js").Page} */
export const decisions = {
  title: () => "Decisions",
  controls: (route) => filters(route, FIELDS),
  async body(route) {
    const { paused, continue: older } = route.query;
    const filter = Object.fromEntries(FIELDS.map(({ name }) => [name, route.query[name]]));
    // Rows must not move from under the pointer or the focus.
    const state = stateOf(route.query, document.querySelector("#feed tbody:is(:hover, :focus-within)") !== null);
    const list = await feed({ ...filter, continue: older }, state !== "Live");
    const { problems = [] } = list;
    const none = Object.values(filter).some(Boolean)
      ? "No recorded decision matches the filter."
      : "No decision is recorded yet.";
    return [
      recordingNotice(list),
      silentReplicas(list),
      problems.length > 0 && notice("warn", "Some records could not be read.", bullets(problems)),
      html(
        "section",
        { id: "feed", "aria-label": "Decisions" },
        html(
          "header",
          {},
          html(
            "p",
            {},
            html("strong", { class: state === "Live" && "live" }, state),
            muted(` · ${count(list.decisions.length, "decision")}, newest first`),
          ),
          html(
            "nav",
            { class: "pager", "aria-label": "Time" },
            older
              ? step("Newest", changed(route, { continue: "" }))
              : step(paused ? "Resume" : "Pause", changed(route, { paused: paused ? "" : "true" })),
            step("Older", list.continue && changed(route, { continue: list.continue })),
          ),
        ),
        list.decisions.length > 0
          ? decisionTable(list.decisions)
          : empty(list.continue ? "Nothing yet, but the search stopped early. Older goes on with it." : none),
      ),
    ];
  },
};
