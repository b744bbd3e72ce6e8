// @ts-check
/** Finds the other call of one write. The API server gives its mutation and its validation unrelated uids. */
import * as api from "./api.js";

/** @import { Decision, Summary } from "./types.js" */

/** The longest timeout that a webhook can have. */
const WINDOW = 30_000;
/** The API server cuts a `generateName` to this length before it adds its suffix. */
const PREFIX = 58;

/** @param {Decision} record @param {Summary} other */
function isSameWrite(record, other) {
  const prefix = record.request.object?.metadata?.generateName;
  const generated =
    record.route === "mutate"
      ? record.name === prefix && other.name?.startsWith(prefix?.slice(0, PREFIX) ?? "")
      : prefix !== undefined && other.name === prefix;
  return (
    (other.name === record.name || generated) &&
    other.namespace === record.namespace &&
    other.user === record.user &&
    other.dryRun === record.dryRun &&
    other.subResource === record.subResource
  );
}

/** The nearest validation after a mutation, or mutation before a validation. @param {Decision} record */
export async function otherCall(record) {
  const { cluster, namespace, kind, operation, user, name, route, time, request } = record;
  const direction = route === "mutate" ? 1 : -1;
  const at = Date.parse(time);
  const { decisions } = await api.decisions(
    {
      cluster,
      namespace,
      kind,
      operation,
      user,
      name: request.object?.metadata?.generateName ? undefined : name,
      route: route === "mutate" ? "validate" : "mutate",
      since: new Date(route === "mutate" ? at : at - WINDOW).toISOString(),
      until: new Date(at + WINDOW).toISOString(),
      limit: "1000",
    },
    10,
  );
  return decisions
    .filter((other) => isSameWrite(record, other))
    .map((other) => ({ other, apart: direction * (Date.parse(other.time) - at) }))
    .filter(({ apart }) => apart >= 0)
    .sort((a, b) => a.apart - b.apart)[0];
}
