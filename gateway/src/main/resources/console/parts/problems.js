// @ts-check
/** What keeps the files from being in force: in full for the Fleet page, and in short for all others. */
import { count, problemText, shortRevision } from "../format.js";
import { SET_TONES } from "../health.js";
import { href } from "../route.js";
import { bullets, code, folded, link, notice, when } from "./blocks.js";

/** @import { PolicySet, Problem, Status } from "../types.js" */

const MOST_NOTICES = 4;

/** @param {Problem[]} problems */
export const listed = (problems) => bullets(problems.map(problemText));

/** @param {PolicySet} set */
function setNotice({ name, tenant, state, revision = "", errors }) {
  const effects = {
    current: [],
    pending: [],
    staged: [],
    stale: ["Its last good revision, ", code(shortRevision(revision)), ", is still in force."],
    unavailable: ["It has no usable version, so writes in its namespaces cannot be judged."],
    refused: ["The configuration that adds it is not in force."],
  };
  return notice(
    SET_TONES[state],
    `${tenant ? "Tenant policy" : "Policy"} set ${name} has errors.`,
    effects[state],
    tenant && " Other sets are not affected.",
    listed(errors),
  );
}

/** The fleet's own come first, and many do not push the clusters out of view. @param {PolicySet[]} sets */
function setNotices(sets) {
  /** @param {PolicySet} set */
  const rank = ({ tenant, state }) => (tenant ? 2 : 0) + (state === "stale" ? 1 : 0);
  const broken = brokenOf(sets);
  broken.sort((a, b) => rank(a) - rank(b));
  const rest = broken.slice(MOST_NOTICES);
  return [
    broken.slice(0, MOST_NOTICES).map(setNotice),
    rest.length > 0 && folded(`${count(rest.length, "more policy set")} with errors`, rest.map(setNotice)),
  ];
}

/** A set with errors has a notice of its own. @param {PolicySet[]} sets */
function gitNotice(sets) {
  const failing = sets.filter(({ git, errors }) => git?.error && errors.length === 0);
  return (
    failing.length > 0 &&
    notice(
      "warn",
      "Git cannot be fetched, so the last good commits are in force.",
      bullets(
        failing.map(({ name, git }) => [
          `Policy set ${name}`,
          git?.fetchedAt ? [", last fetched at ", when(git.fetchedAt)] : "",
          `: ${git?.error}`,
        ]),
        MOST_NOTICES,
      ),
    )
  );
}

/** @param {PolicySet[]} sets */
const brokenOf = (sets) => sets.filter(({ state }) => !["current", "pending", "staged"].includes(state));

/** The errors that neither a set's notice nor a cluster's health shows. @param {Status} status */
function configNotice({ config, policySets, clusters }) {
  const shown = new Set(
    [...policySets.flatMap(({ errors }) => errors), ...clusters.flatMap(({ fileErrors = [] }) => fileErrors)].map(
      problemText,
    ),
  );
  const errors = config.errors.filter((error) => !shown.has(problemText(error)));
  return config.refused
    ? notice(
        "bad",
        "A change to the configuration was refused.",
        "The last good one is still in force.",
        listed(errors),
      )
    : errors.length > 0 && notice("bad", "The configuration has errors.", listed(errors));
}

/** @param {Status} status */
const withoutEffect = ({ config }) =>
  config.withoutEffect.length > 0 &&
  notice("warn", "A reload left a policy without effect.", listed(config.withoutEffect));

/** @param {Status} status */
export const problemNotices = (status) => [
  configNotice(status),
  setNotices(status.policySets),
  gitNotice(status.policySets),
  withoutEffect(status),
  status.sources.map(
    ({ source, up, problems }) =>
      (!up || problems.length > 0) &&
      notice(up ? "warn" : "bad", `Source ${source} ${up ? "has problems" : "cannot be listed"}.`, bullets(problems)),
  ),
  status.rbac.fix && notice("warn", "The gateway's role lacks permissions in some clusters.", code(status.rbac.fix)),
  status.removedClusters.length > 0 &&
    notice(
      "warn",
      "Clusters that left the configuration are still served.",
      bullets(
        status.removedClusters.map(
          ({ name, judged, fix }) => `${name}${judged ? "" : " is admitted unchecked"}: ${fix}`,
        ),
      ),
    ),
];

/** @param {Status} status */
export function problemBanner(status) {
  const broken = brokenOf(status.policySets);
  const places = [
    ...(status.config.refused ? ["The configuration file"] : []),
    ...broken.map(
      ({ name, state, errors }) => `Policy set ${name} is ${state}: ${errors.slice(0, 1).map(problemText)}`,
    ),
  ];
  const tone = status.config.refused || broken.some(({ tenant }) => !tenant) ? "bad" : "warn";
  return [
    places.length > 0 &&
      notice(
        tone,
        "A change was refused, so the files are not what is in force.",
        link(href("fleet"), "See the errors"),
        bullets(places, 3),
      ),
    withoutEffect(status),
  ];
}
