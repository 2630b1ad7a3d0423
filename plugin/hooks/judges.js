// Calls the judges: before the route where the program waits for them, and otherwise beside the turn's first request.

/** @import { JudgeRequests } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */

/**
 * Calls both judges side by side, and gives their texts to `use` before their cost is reported. One that is overdue or
 * fails is left out.
 * @template T
 * @param {Host} host
 * @param {PluginSession} session
 * @param {JudgeRequests} judges
 * @param {(replies: { effort?: string, tier?: string }) => Promise<T>} use
 */
export async function consult(host, session, judges, use) {
  const model = session.modelFor(judges) ?? "haiku";
  const call = { model, prompt: judges.prompt, effort: judges.effort ?? undefined, timeoutMs: judges.deadline_ms };
  const ask = (/** @type {string} */ system) => host.complete({ ...call, system }).catch(() => undefined);
  const [effort, tier] = await Promise.all([ask(judges.system.effort), ask(judges.system.tier)]);
  const result = await use({ effort: effort?.text, tier: tier?.text });
  await Promise.all([effort, tier].map((reply) => session.countCall(host, "judge", reply)));
  return result;
}

/** The judges that a turn has not waited for. */
export class LateJudges {
  /** That of the session's start, since a hook's own ends with the hook. @type {Host | undefined} */
  host;
  /** @type {Promise<unknown> | undefined} */
  #running;

  /**
   * @param {PluginSession} session
   * @param {JudgeRequests} judges
   */
  start(session, judges) {
    const host = this.host;
    if (!host) return;
    const report = (/** @type {{ effort?: string, tier?: string }} */ judge_replies) =>
      session.observe(host, { type: "judged", judge_replies });
    this.#running = consult(host, session, judges, report)
      .catch(() => {})
      .finally(() => (this.#running = undefined));
  }

  /**
   * Waits until their verdict is in, or overdue.
   * @param {Host} host
   * @param {PluginSession} session
   */
  async settle(host, { program }) {
    if (this.#running) await program?.idleUntil(host, this.#running);
  }
}
