// @ts-check
/** The view lives in the URL's fragment, such as `#/decisions?cluster=prod`, so any path prefix works. */

/** @typedef {Record<string, string | undefined>} Query */
/** @typedef {Record<string, string | string[] | undefined>} Parameters */
/** @typedef {{section: string, item: string, query: Query}} Route */

/** @param {Parameters} query */
export function search(query) {
  const parameters = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) {
      if (value) parameters.append(name, value);
    }
  }
  return parameters.size > 0 ? `?${parameters}` : "";
}

/** @param {string} section @param {string} item @param {Query} query */
export const href = (section, item = "", query = {}) =>
  `#/${section}${item && `/${encodeURIComponent(item)}`}${search(query)}`;

/** The same view with other parameters. @param {Route} route @param {Query} changes */
export const changed = (route, changes) => href(route.section, route.item, { ...route.query, ...changes });

/** @returns {Route} */
export function currentRoute() {
  const [, section, item = "", query] = /^#?\/?([^/?]*)\/?([^?]*)(.*)$/.exec(location.hash) ?? [];
  return {
    section: section || "fleet",
    // Unlike decodeURIComponent, this accepts a truncated link.
    item: new URLSearchParams(`item=${item}`).get("item") ?? "",
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}
