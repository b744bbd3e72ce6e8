// @ts-check
/** Which page a URL names. */
import { empty } from "../parts/blocks.js";
import { audit } from "./audit.js";
import { cluster } from "./cluster.js";
import { decision } from "./decision.js";
import { decisions } from "./decisions.js";
import { exemptions } from "./exemptions.js";
import { fleet } from "./fleet.js";
import { history } from "./history.js";
import { policies } from "./policies.js";
import { rollouts } from "./rollouts.js";
import { violations } from "./violations.js";

/** @import { Child } from "../dom.js" */
/** @import { Route } from "../route.js" */

/**
 * @typedef {object} Page
 * @property {(route: Route) => string} title
 * @property {(route: Route) => Child} [controls] drawn at once, and kept when the body fails
 * @property {(route: Route, returning: boolean) => Promise<Child>} body called again every few seconds
 * @property {boolean} [listsProblems] it shows the configuration's problems itself, so it needs no banner
 */

/** A section's list, and the page of one item in it. @type {Map<string, Page[]>} */
const SECTIONS = new Map(
  Object.entries({
    fleet: [fleet, cluster],
    decisions: [decisions, decision],
    audit: [audit, violations],
    policies: [policies],
    exemptions: [exemptions],
    rollouts: [rollouts],
    history: [history],
  }),
);

/** @type {Page} */
const missing = { title: () => "No such page", body: async () => empty("The link may be cut short.") };

/** @param {Route} route */
export const pageFor = ({ section, item }) => SECTIONS.get(section)?.[item ? 1 : 0] ?? missing;
