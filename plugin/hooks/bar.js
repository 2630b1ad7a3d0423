// The row above the prompt: the route, how full the context is, how long the cache lasts, and the reason.

/** @import { Text, TextStyle, Timer } from '../types/host.js' */
/** @import { Agents } from './agents.js' */
/** @import { Host } from './register.js' */
/** @import { Session } from './session.js' */
/** @typedef {[string, TextStyle]} Span */
import { explain, printable } from "./text.js";

const COLOR = { mark: "◆", gap: " │ ", full: "█", empty: "░" };
const PLAIN = { mark: "*", gap: " | ", full: "#", empty: "-" };
/** @type {Record<string, string>} */
const RUNG_COLORS = { haiku: "success", sonnet: "suggestion", opus: "merged", fable: "claude" };
const DIM = { dimColor: true };
const GAUGE_CELLS = 8;
/** The columns that the gauge's blocks and the reason need before they are worth drawing. */
const [GAUGE_COLUMNS, REASON_COLUMNS] = [85, 15];
const [SECOND, MINUTE] = [1000, 60_000];

export class Bar {
  #session;
  #agents;
  /** @type {Timer | undefined} */
  #tick;

  /**
   * @param {Session} session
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
    const { bar: theme, mode } = this.#session.standing;
    this.#tick?.cancel();
    if (!this.#session.isActive || theme === "hidden" || mode === "off") return undefined;
    const signs = theme === "plain" ? PLAIN : COLOR;
    const row = this.#route(signs.mark);
    const room = () => columns - row.reduce((used, [text]) => used + text.length, signs.gap.length);
    if (theme !== "minimal") {
      const [{ context, promptCache }, now] = await Promise.all([host.usage(), host.now()]);
      const parts = [
        context.percent === undefined ? [] : gauge(context.percent, columns < GAUGE_COLUMNS ? undefined : signs),
        promptCache?.expiresAt === undefined ? [] : this.#countdown(host, promptCache.expiresAt - now),
      ];
      for (const part of parts) {
        if (part.length > 0 && part.map(([text]) => text).join("").length <= room())
          row.push([signs.gap, DIM], ...part);
      }
      const reason = this.#reason();
      if (reason && room() >= REASON_COLUMNS) row.push([signs.gap + reason, DIM]);
    }
    const children = row.map(([text, style]) => Text({ ...(theme !== "plain" && style), children: text }));
    return Text({ wrap: "truncate", children });
  }

  /**
   * @param {string} mark
   * @returns {Span[]}
   */
  #route(mark) {
    const { shown, selected, decision, standing } = this.#session;
    const { model, effort } = this.#agents.assignment ?? shown ?? { model: "tierwise" };
    const name =
      Object.keys(RUNG_COLORS).find((rung) => (model ?? selected).includes(rung)) ?? printable(model ?? selected);
    /** @type {Span[]} */
    const spans = [[`${mark} ${name}`, { color: RUNG_COLORS[name] ?? "text", weight: "bold" }]];
    if (effort) spans.push([` ${effort}`, {}]);
    if (standing.mode === "on") return spans;
    const advice =
      standing.mode === "shadow" && decision ? [decision.recommended.model, decision.recommended.effort] : [];
    const label = advice.some(Boolean) ? `shadow: ${advice.filter(Boolean).join(" ")}` : standing.mode;
    return [...spans, [` (${label})`, { color: "warning" }]];
  }

  #reason() {
    const { trouble, reason, shown } = this.#session;
    if (trouble) return trouble;
    if (this.#agents.assignment) return `the ${this.#agents.assignment.role} is at work`;
    if (reason) return explain(reason);
    return shown ? undefined : "routes your next prompt";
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

/**
 * @param {number} percent
 * @param {typeof COLOR | undefined} signs none, where there is no room for blocks
 * @returns {Span[]}
 */
function gauge(percent, signs) {
  const style = { color: percent >= 85 ? "error" : percent >= 60 ? "warning" : "success" };
  const full = Math.min(GAUGE_CELLS, Math.ceil((percent * GAUGE_CELLS) / 100));
  return [
    ["context ", DIM],
    [signs?.full.repeat(full) ?? "", style],
    [signs ? `${signs.empty.repeat(GAUGE_CELLS - full)} ` : "", DIM],
    [`${percent}%`, signs ? {} : style],
  ];
}
