/** @import { Reason } from '../types/wire.js' */

/**
 * Spells out the characters that a terminal would act on.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, char => `\\u{${char.charCodeAt(0).toString(16)}}`)
}

/**
 * A reason as one line of prose, with the user's words in quotes.
 * @param {Reason} reason
 */
export function explain({ text, words = [] }) {
  const quotes = words.map(word => JSON.stringify(word)).join(', ')
  return printable(quotes ? `${text}: ${quotes}` : text)
}
