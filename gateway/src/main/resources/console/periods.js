// @ts-check
/** The periods that the history can be asked for by name. */

const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

export const RECENT = { "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days", "365d": "Last 365 days" };

/** At a whole hour, since hits are kept by the hour. @param {string} period a key of `RECENT` */
export function startOf(period) {
  const length = Number.parseInt(period, 10) * (period.endsWith("h") ? HOUR : DAY);
  return new Date(Math.floor((Date.now() - length) / HOUR) * HOUR).toJSON();
}

/** In UTC, as a date is for `report`. @param {number} months from this one */
export function monthStart(months) {
  const now = new Date();
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + months)).toJSON();
}
