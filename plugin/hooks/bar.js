// The row above the prompt: the route, the spend, how full the context is, how long the cache lasts, and the reason.

/** @import { Limit, Text, TextStyle, Timer } from '../types/host.js' */
/** @import { Agents } from './agents.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
/** @typedef {[string, TextStyle]} Span */
import { describeLimit, dollars, fullestLimit, spentOf } from "./money.js";
import { explain, shortName } from "./text.js";

const COLOR = { mark: "◆", gap: " │ ", full: "█", empty: "░" };
const PLAIN = { mark: "*", gap: " | ", full: "#", empty: "-" };
/** @type {Record<string, string>} */
const RUNG_COLORS = { haiku: "success", sonnet: "suggestion", opus: "merged", fable: "claude" };
const DIM = { dimColor: true };
const GAUGE_CELLS = 8;
/** The columns that the reason needs to be worth drawing, and those that it keeps when other parts grow. */
const [LEAST_REASON_COLUMNS, KEPT_REASON_COLUMNS] = [15, 30];
const [SECOND, MINUTE] = [1000, 60_000];

export class Bar {
  #session;
  #agents;
  /** @type {Timer | undefined} */
  #tick;

  /**
   * @param {PluginSession} session
   * @param {Agents} agents
   */
  constructor(session, agents) {
    this.#session = session;
    this.#agents = agents;
  }

  /**
   * @param {Host} host
   * @param {Text} Text
   * @param {number} columns
   */
  async draw(host, Text, columns) {
    const { bar: theme, mode } = this.#session.status;
    this.#tick?.cancel();
    if (!this.#session.isActive || theme === "hidden" || mode === "off") return undefined;
    const signs = theme === "plain" ? PLAIN : COLOR;
    const route = this.#route(signs.mark);
    const row = theme === "minimal" ? route : await this.#fill(host, route, signs, columns);
    const children = row.map(([text, style]) => Text({ ...(theme !== "plain" && style), children: text }));
    return Text({ wrap: "truncate", children });
  }

  /**
   * Adds each part that fits, then the longer form of each, and gives the rest of the row to the reason.
   * @param {Host} host
   * @param {Span[]} route
   * @param {typeof COLOR} signs
   * @param {number} columns
   * @returns {Promise<Span[]>}
   */
  async #fill(host, route, signs, columns) {
    const [usage, now] = await Promise.all([host.usage(), host.now()]);
    const { percent } = usage.context;
    const expiresAt = usage.promptCache?.expiresAt;
    const spent = spentOf(usage) ?? this.#session.status.spent;
    const limit = fullestLimit(usage, now);
    /** @type {Span[][][]} */
    const parts = [];
    if (spent > 0) parts.push(this.#spend(spent));
    if (limit) parts.push([planLimit(limit)]);
    if (percent !== undefined) parts.push([gauge(percent, undefined), gauge(percent, signs)]);
    if (expiresAt !== undefined) parts.push([this.#countdown(host, expiresAt - now)]);

    let room = columns - width(route) - signs.gap.length;
    const fitting = [];
    for (const [short = [], long = short] of parts) {
      if (width(short) > room) continue;
      room -= width(short) + signs.gap.length;
      fitting.push({ short, long });
    }
    const row = [...route];
    for (const { short, long } of fitting) {
      const growth = width(long) - width(short);
      const grows = room - growth >= KEPT_REASON_COLUMNS;
      if (grows) room -= growth;
      row.push([signs.gap, DIM], ...(grows ? long : short));
    }
    const reason = this.#reason();
    if (reason && room >= LEAST_REASON_COLUMNS) row.push([signs.gap + reason, DIM]);
    return row;
  }

  /**
   * The spend alone, and beside an estimate for the user's own model and effort.
   * @param {number} spent
   * @returns {Span[][]}
   */
  #spend(spent) {
    const { status, baseline } = this.#session;
    /** @type {Span[]} */
    const short = [[`~${dollars(spent)}`, {}]];
    if (status.shortage) short.push([" thrifty", { color: "warning" }]);
    return [short, [...short, [` (${baseline.name} est. ${dollars(baseline.cost)})`, DIM]]];
  }

  /**
   * @param {string} mark
   * @returns {Span[]}
   */
  #route(mark) {
    const { shown, selected, decision, status } = this.#session;
    const { pins } = status;
    const { model, effort } = this.#agents.assignment ?? shown ?? { model: pins.model ?? "tierwise", effort: pins.effort };
    const name = shortName(model ?? selected);
    /** @type {Span[]} */
    const spans = [[`${mark} ${name}`, { color: RUNG_COLORS[name] ?? "text", weight: "bold" }]];
    if (effort) spans.push([` ${effort}`, {}]);
    if (pins.model ?? pins.effort) spans.push([" (pinned)", { color: "warning" }]);
    if (status.mode === "on") return spans;
    const advice =
      status.mode === "shadow" && decision ? [decision.recommended.model, decision.recommended.effort] : [];
    const label = advice.some(Boolean) ? `shadow: ${advice.filter(Boolean).join(" ")}` : status.mode;
    return [...spans, [` (${label})`, { color: "warning" }]];
  }

  #reason() {
    const { trouble, reason, shown } = this.#session;
    if (trouble) return trouble;
    if (this.#agents.assignment) return `the ${this.#agents.assignment.role} is at work`;
    if (reason) return explain(reason);
    if (shown) return undefined;
    return this.#session.status.pins.model ? "/tierwise reset routes again" : "routes your next prompt";
  }

  /**
   * Draws the time left, and again when that text is due to change.
   * @param {Host} host
   * @param {number} left
   * @returns {Span[]}
   */
  #countdown(host, left) {
    if (left <= 0) return [["cache cold", DIM]];
    const unit = left > 5 * MINUTE ? MINUTE : SECOND;
    this.#tick = host.after(left % unit || unit, host.redraw);
    const count = Math.ceil(left / unit);
    const time = unit === MINUTE ? `${count}m` : `${Math.floor(count / 60)}:${String(count % 60).padStart(2, "0")}`;
    return [
      ["cache ", DIM],
      [time, left < MINUTE ? { color: "warning" } : {}],
    ];
  }
}

/** @param {Span[]} spans */
function width(spans) {
  return spans.reduce((used, [text]) => used + text.length, 0);
}

/**
 * @param {Limit} limit
 * @returns {Span[]}
 */
function planLimit(limit) {
  return [[describeLimit(limit), { color: colorOf(limit.percentUsed) }]];
}

/** @param {number} percent how full something is */
function colorOf(percent) {
  return percent >= 85 ? "error" : percent >= 60 ? "warning" : "success";
}

/**
 * @param {number} percent
 * @param {typeof COLOR | undefined} signs none, where there is no room for blocks
 * @returns {Span[]}
 */
function gauge(percent, signs) {
  const style = { color: colorOf(percent) };
  const full = Math.min(GAUGE_CELLS, Math.ceil((percent * GAUGE_CELLS) / 100));
  return [
    ["context ", DIM],
    [signs?.full.repeat(full) ?? "", style],
    [signs ? `${signs.empty.repeat(GAUGE_CELLS - full)} ` : "", DIM],
    [`${percent}%`, signs ? {} : style],
  ];
}
