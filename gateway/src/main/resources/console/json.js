// @ts-check
/** JSON whose integers keep all their digits, though JavaScript's numbers have only 53 bits. */

/** Marks an integer that is held as a string. It is random, so that no object's own text has it. */
const MARK = `integer-${Math.random().toString(36).slice(2)}:`;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

/** @param {string} token */
const isRounded = (token) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));

/** @param {string} text @returns {unknown} */
export const parse = (text) =>
  JSON.parse(
    /\d{16}/.test(text)
      ? text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${MARK}${token}"` : token))
      : text,
  );

/** @param {unknown} value from `parse` */
export const stringify = (value, indent = 0) => JSON.stringify(value, null, indent).replace(MARKED, "$1");
