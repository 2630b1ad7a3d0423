// Reads Claude Code's own figures on money and a plan's limits, and puts amounts into words.

/** @import { Limit, StepUsage, Usage } from '../types/host.js' */
/** @import { Meter, Tokens } from '../types/wire.js' */

const MICRO_DOLLARS = 1e6;
/** @type {Record<string, string>} */
const LIMIT_NAMES = { five_hour: "5h limit", seven_day: "7d limit", spend_limit: "spend limit" };

/**
 * In millionths of a dollar, as the program counts.
 * @param {Usage} usage
 */
export function spentOf({ cost }) {
  return cost && Math.round(cost.usd * MICRO_DOLLARS);
}

/**
 * The fullest of a plan's limits. The host keeps a reading until the next response, even past its reset.
 * @param {Usage} usage
 * @param {number} now
 */
export function fullestLimit({ rateLimits }, now) {
  const running = rateLimits.filter(({ resetsAt }) => !resetsAt || Date.parse(resetsAt) > now);
  return running.toSorted((one, other) => other.percentUsed - one.percentUsed)[0];
}

/**
 * @param {Usage} usage
 * @param {number} now
 * @returns {Meter}
 */
export function meterOf(usage, now) {
  const limit = fullestLimit(usage, now);
  return { spent: spentOf(usage), plan_percent: limit && Math.floor(limit.percentUsed) };
}

/**
 * A request's usage in the program's terms.
 * @param {StepUsage} usage
 * @returns {Tokens}
 */
export function tokensOf(usage) {
  return {
    model: usage.model,
    input: usage.input_tokens,
    cache_read: usage.cache_read_input_tokens,
    cache_write: usage.cache_creation_input_tokens,
    output: usage.output_tokens,
  };
}

/**
 * Dollars and cents, with more places for an amount under a cent.
 * @param {number} microDollars
 */
export function dollars(microDollars) {
  const amount = microDollars / MICRO_DOLLARS;
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** @param {Limit} limit */
export function describeLimit({ kind, percentUsed }) {
  return `${LIMIT_NAMES[kind] ?? "limit"} ${Math.floor(percentUsed)}%`;
}
