// The conversation as the program stores it, and the route that the program last gave it.

/** @import { Completed, Step, StepUsage } from '../types/host.js' */
/** @import { Answers, Event, Purpose, Reason, Requests, Route } from '../types/wire.js' */
/** @import { SessionOp, SessionStatus, Setup, Stored, StoredAnswers } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { Settings } from './setup.js' */
/** @typedef {{ model: string | null, effort?: string | number | null }} Shown */
import { LateJudges } from "./judges.js";
import { meterOf, tokensOf } from "./money.js";
import { Missing, Program, Refusal } from "./program.js";
import { readSettings, readSetup } from "./setup.js";
import { printable, rungOf, shortName } from "./text.js";
import { Launch } from "./tricks.js";
import { usersVariable } from "./user.js";

const MAX_LATER_REASONS = 20;
const FINDINGS = ["review.pass", "review.block", "review.unclear", "review.unmended"];
/** After this many failures in a row, only a prompt, a command or a guard waits for the program again. */
const MAX_FAILURES = 2;
/** What holds until the program has answered. @type {SessionStatus} */
const FIRST_STATUS = {
  mode: "on",
  bar: "color",
  guard: true,
  aliased: [],
  side_model: null,
  summary_model: null,
  served: {},
  own_model: null,
  preset: "balanced",
  shortage: null,
  gate: true,
  pins: { model: null, effort: null },
  floor: { model: null, effort: null },
  floor_reason: null,
  spent: 0,
  always_sonnet: 0,
  always_own_model: 0,
  own_effort: null,
  needs_recall: false,
  warnings: [],
};

export class PluginSession {
  /** Absent until the start, and for good if the user has never had the program. @type {Program | undefined} */
  program;
  /** Why the last call got no answer. @type {string | undefined} */
  trouble;
  /** @type {SessionStatus} */
  status = FIRST_STATUS;
  /** The user has taken one of the two ways out that a denial names, and the program has not answered since. */
  isTurnedOff = false;
  /** The decision on the last prompt. Without one, the host's choice stands. @type {Answers['route'] | undefined} */
  decision;
  /** The text of that prompt, for `/tierwise wrong`. */
  prompt = "";
  /** The route of the next main request. @type {Route | undefined} */
  route;
  /** The reason that did most to settle that route. @type {Reason | undefined} */
  reason;
  /** What has been found since the decision. @type {Reason[]} */
  later = [];
  /** What the latest review or second look found. It outlasts its turn. @type {Reason | undefined} */
  findings;
  /** The best candidates of the turn's latest plan. @type {Answers['route']['candidates']} */
  candidates = [];
  /** The last main request. @type {Step | undefined} */
  sent;
  /** What the bar shows: the last main request, or a route that came after it. @type {Shown | undefined} */
  shown;
  /** The model that the user has selected. */
  selected = "";
  /** The model of the latest main response, which is known from its first block on. @type {string | undefined} */
  ranOn;
  launch = new Launch();
  lateJudges = new LateJudges();
  /** Claude Code's own agents, in none of which the user has named a model. @type {Set<string>} */
  builtInAgents = new Set();
  /** What stays the same for as long as Claude Code runs. @type {Setup} */
  #fixedSetup = {};
  /** What the program was last told of auto mode. */
  #isAutoMode = false;
  /** @type {Settings | undefined} */
  settings;
  /** @type {Stored} */
  stored = { id: "" };
  #hasStarted = false;
  /** Events that must reach the program, even if it is down for now. @type {Event[]} */
  #pendingEvents = [];
  #failures = 0;

  get isActive() {
    return this.program !== undefined;
  }

  /** The model that would run without Tierwise. */
  get ownModel() {
    return this.status.own_model ?? this.selected;
  }

  /** What the session would have cost on the user's own model and effort, as an estimate. */
  get baseline() {
    const { own_effort, always_own_model } = this.status;
    return { name: [shortName(this.ownModel), own_effort].filter(Boolean).join(" "), cost: always_own_model };
  }

  get hasFallbackChain() {
    return Boolean(this.settings?.hasFallbackChain || this.launch.value("--fallback-model"));
  }

  /**
   * @param {Host} host
   * @param {boolean} isInteractive
   */
  async start(host, isInteractive) {
    const [id, guard, entrypoint, launch, setup] = await Promise.all([
      host.sessionId(),
      usersVariable(host, "TIERWISE_GUARD"),
      host.entrypoint(),
      Launch.read(host),
      readSetup(host),
      this.refreshSettings(host),
    ]);
    this.stored = { ...this.stored, id, agents: launch.agents, plugin_dirs: launch.values("--plugin-dir") };
    this.launch = launch;
    this.#fixedSetup = { ...setup, script: !isInteractive && launch.isScript(entrypoint) };
    this.isTurnedOff = guard?.toLowerCase() === "off";
    this.program = new Program(host);
    this.lateJudges.host = host;
    this.#hasStarted = true;
    await this.record(host, { type: "session" });
  }

  /**
   * All of the host's setup, for the program.
   * @param {string} mode the permission mode
   * @param {{ agentType?: string }} info as it is now, since the SDK names its main agent only after the start
   * @returns {Setup}
   */
  setup(mode, { agentType }) {
    const [fixed, changing] = [this.#fixedSetup, this.settings?.setup];
    const advisor = this.launch.value("--advisor") ?? changing?.advisor;
    const agent = this.builtInAgents.has(agentType ?? "") ? undefined : agentType;
    this.#isAutoMode = this.#usesAutoMode(mode);
    return { ...fixed, ...changing, advisor, agent, auto_mode: this.#isAutoMode };
  }

  /**
   * Auto mode can begin in the middle of a turn, as when a plan is approved.
   * @param {Host} host
   * @param {string} mode
   */
  async followMode(host, mode) {
    if (this.#usesAutoMode(mode) !== this.#isAutoMode)
      await this.observe(host, { type: "session", setup: this.setup(mode, await host.info()) });
  }

  /** @param {string} mode */
  #usesAutoMode(mode) {
    return mode === "auto" || (mode === "plan" && Boolean(this.settings?.plansInAutoMode));
  }

  /**
   * Reads what seldom changes.
   * @param {Host} host
   */
  async refreshSettings(host) {
    const [settings, selected, cwd, add_dirs] = await Promise.all([
      readSettings(host),
      host.sessionModel(),
      host.projectRoot(),
      host.addedFolders(),
    ]);
    this.settings = settings;
    this.selected = selected;
    this.stored = { ...this.stored, cwd, add_dirs };
    return settings;
  }

  /**
   * The same while a prompt waits, so it reads the rest only if the settings have changed.
   * @param {Host} host
   */
  async checkSettings(host) {
    const [all, selected] = await Promise.all([host.settings(), host.sessionModel()]);
    const isSame = selected === this.selected && JSON.stringify(all) === this.settings?.text;
    return (isSame && this.settings) || this.refreshSettings(host);
  }

  /**
   * Follows the host into a compacted, cleared, resumed or forked conversation.
   * @param {Host} host
   * @param {string} id
   * @param {string} source
   */
  async enter(host, id, source) {
    if (!this.isActive) return undefined;
    if (source === "compact") return this.record(host, { type: "compacted" });
    const continues = source === "resume" ? undefined : this.stored.id || undefined;
    this.stored = { ...this.stored, id, continues };
    await this.refreshSettings(host);
    this.decide(host, undefined);
    this.findings = undefined;
    return this.record(host, { type: source === "clear" ? "cleared" : "session" });
  }

  /**
   * Makes a request in this conversation. With no answer, `trouble` says why.
   * @template {SessionOp} Op
   * @param {Host} host
   * @param {Op} op
   * @param {Requests[Op]} fields
   * @returns {Promise<StoredAnswers[Op] | undefined>}
   */
  async ask(host, op, fields) {
    if (!this.isActive) return undefined;
    try {
      if (this.#pendingEvents.length > 0) await this.#flushPendingEvents(host);
      return await this.#call(host, op, fields);
    } catch (error) {
      this.#fail(host, error);
      return undefined;
    }
  }

  /**
   * Reports what happened in the turn, and takes the route that follows from it.
   * @param {Host} host
   * @param {Event} event
   */
  async observe(host, event) {
    const answer = this.#failures < MAX_FAILURES ? await this.ask(host, "observe", { event }) : undefined;
    if (answer) this.follow(host, answer, answer.reasons);
    this.findings = answer?.reasons.findLast(({ rule }) => FINDINGS.includes(rule)) ?? this.findings;
    this.candidates = answer?.candidates ?? this.candidates;
    return answer;
  }

  /**
   * Reports a lasting change, now or as soon as the program is back.
   * @param {Host} host
   * @param {Event} event
   */
  async record(host, event) {
    // A resumed conversation is announced before the start.
    if (this.isActive || !this.#hasStarted) this.#pendingEvents.push(event);
    if (!this.isActive) return;
    await this.#flushPendingEvents(host).catch((error) => this.#fail(host, error));
    host.redraw();
  }

  /**
   * @param {Host} host
   * @param {Answers['route'] | undefined} decision
   */
  decide(host, decision) {
    this.decision = this.route = this.shown = decision;
    this.reason = decision?.reasons.findLast((reason) => reason.rule === decision.rule) ?? decision?.reasons.at(-1);
    this.later = [];
    this.candidates = decision?.candidates ?? [];
    this.ranOn = undefined;
    host.redraw();
  }

  /**
   * Takes a route that came in the middle of a turn. If the prompt itself got none, this one is of an older prompt.
   * @param {Host} host
   * @param {Route} route
   * @param {Reason[]} reasons
   */
  follow(host, route, reasons) {
    if (!this.route) return;
    if (route.model_id !== this.route.model_id || route.effort !== this.route.effort) {
      this.reason = reasons.at(-1);
      this.shown = route;
      host.redraw();
    }
    this.route = route;
    this.later = [...this.later, ...reasons].slice(-MAX_LATER_REASONS);
  }

  /**
   * A main request with the route on it.
   * @param {Step} step
   * @returns {Step}
   */
  onRoute(step) {
    const model = this.modelFor(this.route) ?? this.status.own_model ?? step.model;
    return { ...step, model, effort: this.route?.effort ?? step.effort };
  }

  /**
   * @param {Host} host
   * @param {Step} sent
   */
  show(host, sent) {
    if (sent.model !== this.shown?.model || sent.effort !== this.shown.effort) host.redraw();
    this.sent = this.shown = sent;
  }

  /**
   * @param {Host} host
   * @param {StepUsage} usage
   */
  async count(host, usage) {
    this.ranOn = usage.model;
    this.shown = { model: usage.model, effort: this.sent?.effort };
    const [measured, now] = await Promise.all([host.usage(), host.now()]);
    const [cache_ttl, meter] = [measured.promptCache?.ttl, meterOf(measured, now)];
    const answer = await this.observe(host, { type: "usage", ...tokensOf(usage), cache_ttl, meter });
    this.reason = answer?.reasons.at(-1) ?? this.reason;
    host.redraw();
    // A tool may have moved the session into a worktree.
    this.stored.cwd = await host.projectRoot();
  }

  /**
   * Reports a request outside the main thread.
   * @param {Host} host
   * @param {Purpose} purpose
   * @param {StepUsage} usage
   */
  async countAside(host, purpose, usage) {
    const meter = await this.meter(host);
    await this.observe(host, { type: "side_usage", purpose, usage: { ...tokensOf(usage), meter } });
    host.redraw();
  }

  /**
   * The same for a call of the plugin's own. One that got no answer has cost nothing.
   * @param {Host} host
   * @param {Purpose} purpose
   * @param {Completed | undefined} reply
   */
  async countCall(host, purpose, reply) {
    if (reply?.model && reply.usage.output_tokens > 0)
      await this.countAside(host, purpose, { ...reply.usage, model: reply.model });
  }

  /** @param {Host} host */
  async meter(host) {
    return meterOf(...(await Promise.all([host.usage(), host.now()])));
  }

  /**
   * What serves the rung that a model's name tells.
   * @param {string} model
   */
  served(model) {
    const rung = rungOf(model);
    return rung && this.status.served[rung];
  }

  /** @param {Pick<Route, "model_id"> | undefined} route */
  modelFor(route) {
    return this.spell(route?.model_id);
  }

  /**
   * A model's id for the host. An alias also works where a provider has ids of its own.
   * @param {string | null | undefined} id
   */
  spell(id) {
    if (!id) return undefined;
    return (this.status.aliased.includes(id) && rungOf(id)) || id;
  }

  /** @param {Host} host */
  async #flushPendingEvents(host) {
    for (let event; (event = this.#pendingEvents.shift());) {
      try {
        const answer = await this.#call(host, "observe", { event });
        this.follow(host, answer, answer.reasons);
      } catch (error) {
        if (!(error instanceof Refusal)) this.#pendingEvents.unshift(event);
        throw error;
      }
    }
  }

  /**
   * @template {SessionOp} Op
   * @param {Host} host
   * @param {Op} op
   * @param {Requests[Op]} fields
   */
  async #call(host, op, fields) {
    const answer = await /** @type {Program} */ (this.program).callIn(this.stored, op, fields);
    this.status = answer.stored;
    this.isTurnedOff = false;
    this.trouble = undefined;
    this.#failures = 0;
    if (answer.stored.needs_recall) await this.#queueRecall(host);
    for (const warning of answer.stored.warnings) host.tell(warning);
    for (const action of actionsOf(answer)) if (action.type === "notify") host.tell(action.message);
    if ("outcome" in answer && this.#fixedSetup.script) host.tell(`outcome ${JSON.stringify(answer.outcome)}`);
    return answer;
  }

  /**
   * No file has the text of a task, so a resumed session or a new child gets it from the host's conversation.
   * @param {Host} host
   */
  async #queueRecall(host) {
    const all = await host.messages().catch(() => []);
    const messages = all.filter(({ text }) => text).map(({ role, text }) => ({ role, text }));
    if (messages.length > 0) this.#pendingEvents.push({ type: "recall", messages });
  }

  /**
   * Tells the user once, until the program answers again.
   * @param {Host} host
   * @param {unknown} error
   */
  #fail(host, error) {
    const isNews = this.trouble === undefined;
    this.trouble = printable(error instanceof Error ? error.message : String(error));
    if (!(error instanceof Refusal)) this.#failures += 1;
    if (error instanceof Missing) {
      this.program = undefined;
      if (isNews) host.tell(`inactive: ${this.trouble}. Install the tierwise program, then run \`tierwise install\`.`);
    } else if (isNews && this.status.mode !== "off") {
      host.tell(
        `${this.trouble}. A prompt with no route runs on the session's own model; \`tierwise doctor\` may help.`,
      );
    }
    host.redraw();
  }
}

/**
 * A route that waits for the judges is made again, so its actions wait until then.
 * @param {Answers[SessionOp]} answer
 */
function actionsOf(answer) {
  const waits = "judges" in answer && !answer.judges?.late;
  return "actions" in answer && !waits ? answer.actions : [];
}

/**
 * Whether two names differ at most in their window, as `claude-opus-5-6[1m]` does.
 * @param {string} one
 * @param {string} other
 */
export function isSameModel(one, other) {
  return one.split("[")[0] === other.split("[")[0];
}
