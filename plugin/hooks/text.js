/** @import { Effort, Reason, Rung } from '../types/wire.js' */

/** @type {Rung[]} */
const RUNGS = ["haiku", "sonnet", "opus", "fable"];
/** @type {Effort[]} */
export const EFFORTS = ["low", "medium", "high", "xhigh", "max"];

/** @param {unknown} level */
export function effortOf(level) {
  return EFFORTS.find((known) => known === String(level).toLowerCase());
}

/**
 * The rung that a model's name tells.
 * @param {string} model
 */
export function rungOf(model) {
  return RUNGS.find((rung) => model.includes(rung));
}

/**
 * A model's family, or else its whole id.
 * @param {string} model
 */
export function shortName(model) {
  return rungOf(model) ?? printable(model);
}

/**
 * Spells out the characters that a terminal would act on.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`);
}

/**
 * Keeps text from being read as Markdown, which a command's output is.
 * @param {string} text
 */
export function literal(text) {
  return `\`${printable(text).replaceAll("`", "\\u{60}")}\``;
}

/**
 * A reason as one line of prose, with the user's words in quotes.
 * @param {Reason} reason
 * @param {(word: string) => string} quote
 */
export function explain({ text, words }, quote = JSON.stringify) {
  const quotes = words.map((word) => quote(word)).join(", ");
  return printable(quotes ? `${text}: ${quotes}` : text);
}
