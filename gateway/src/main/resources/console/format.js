// @ts-check
/** Numbers, times and names as the console writes them. */

const WHOLE = new Intl.NumberFormat("en");
const DECIMAL = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const ZONE = new Intl.DateTimeFormat("en-GB", { timeZoneName: "short" });
const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });

/** @param {number} number */
export const whole = (number) => WHOLE.format(number);

/** @param {number} number */
export const decimal = (number) => DECIMAL.format(number);

/** @param {number} number @param {string} one */
export const count = (number, one, many = `${one}s`) => `${whole(number)} ${number === 1 ? one : many}`;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {Date} time */
export const clock = (time) => CLOCK.format(time);

/** The reader's zone at that time, such as `CET` or `GMT-5`. @param {Date} time */
export const zone = (time) => ZONE.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? "";

/** In the reader's zone, which it names. @param {Date} time */
export const dated = (time) => `${DAY.format(time)}, ${clock(time)} ${zone(time)}`;

/** As `dated`, but without the day if it is today. @param {Date} time */
export const moment = (time) =>
  DAY.format(time) === DAY.format(new Date()) ? `${clock(time)} ${zone(time)}` : dated(time);

/** @param {string} label such as `not_served` */
export const words = (label) => label.replaceAll("_", " ");

/** @param {string} revision a commit or a digest */
export const shortRevision = (revision) => revision.slice(0, 8);

/** @param {{namespace?: string, name?: string}} object */
export const objectName = ({ namespace, name }) => [namespace, name || "(unnamed)"].filter(Boolean).join("/");

/** Such as `Pod (status)`. @param {{kind: string, subResource?: string}} request */
export const kindOf = ({ kind, subResource }) => (subResource ? `${kind} (${subResource})` : kind);

/** @param {{file?: string, line?: number}} where */
export const place = ({ file, line }) => [file, line].filter(Boolean).join(":");

/** @param {import("./types.js").Problem} problem */
export const problemText = (problem) => [place(problem), problem.message].filter(Boolean).join(": ");

/** @param {Record<string, string>} labels */
export const pairs = (labels) => Object.entries(labels).map(([name, value]) => `${name}=${value}`);

/** Whether each word of the filter is in one of the texts. @param {string | undefined} filter @param {(string | undefined)[]} texts */
export function matches(filter, texts) {
  const all = texts.join(" ").toLowerCase();
  return (filter ?? "")
    .toLowerCase()
    .split(" ")
    .every((word) => all.includes(word));
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));
