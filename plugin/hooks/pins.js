// Reports the user's own choices of model and effort.

/** @import { Frontmatter, ModelSwitch, Row, SkillPrompt, Step } from '../types/host.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
import { effortOf } from "./text.js";
import { findForkedSkill, readConfirmation } from "./tricks.js";

export class Pins {
  #session;
  /** @type {string | undefined} */
  #flagEffort;
  /** An `--effort` that may be only a prompt's words. @type {string | undefined} */
  #doubtfulEffort;
  /** The skills that have been loaded, by name. @type {Map<string, SkillPrompt>} */
  #skills = new Map();

  /** @param {PluginSession} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * `--model`, `--effort` and CLAUDE_CODE_EFFORT_LEVEL are pins. A model in the settings is only a starting point.
   * @param {Host} host
   */
  async fromLaunch(host) {
    const { launch, settings } = this.#session;
    const model = launch.value("--model");
    const isFlag = launch.isExact || model === settings?.modelRow;
    if (model && model !== "default" && isFlag) await this.#pinModel(host, model);

    const flag = launch.value("--effort")?.toLowerCase().replace("ultracode", "xhigh");
    if (!launch.isExact) this.#doubtfulEffort = flag;
    await this.#pinEffort(host, (await host.effortVariable()) || (launch.isExact ? flag : undefined));
  }

  /**
   * The first request shows whether the host took a doubtful `--effort` for a flag.
   * @param {Host} host
   * @param {Step} step
   */
  async fromStep(host, { effort }) {
    const doubtful = this.#doubtfulEffort;
    this.#doubtfulEffort = undefined;
    if (effort === doubtful) await this.#pinEffort(host, doubtful);
  }

  /**
   * @param {Host} host
   * @param {ModelSwitch} change
   */
  async fromSwitch(host, { source, to_model, requested_model }) {
    await this.#session.record(host, { type: "model_switch", source, to_model, requested_model });
    if (this.#session.isActive) await this.#session.refreshSettings(host);
  }

  /**
   * @param {Host} host
   * @param {Row} row what a command has added to the conversation
   */
  async fromCommand(host, row) {
    const confirmed = readConfirmation(row);
    if (!confirmed) return;
    // Any command may have changed them, as `/fast` and `/add-dir` do.
    const { modelRow } = await this.#session.refreshSettings(host);
    if (confirmed.setsModel) await this.#pinModel(host, confirmed.isDefault ? undefined : modelRow);
    await this.#pinEffort(host, confirmed.effort);
  }

  /**
   * The SDK's choice of an effort shows only as a changed setting.
   * @param {Host} host
   */
  async fromSettings(host) {
    const { flagEffort } = await this.#session.checkSettings(host);
    if (flagEffort !== this.#flagEffort) await this.#pinEffort(host, flagEffort ?? "auto");
    this.#flagEffort = flagEffort;
  }

  /** @param {SkillPrompt} loaded */
  noteSkill(loaded) {
    this.#skills.set(loaded.skill, loaded);
  }

  /** @param {string} text what an agent's turn starts with */
  forkedSkill(text) {
    return findForkedSkill([...this.#skills.values()], text);
  }

  /**
   * A skill's model and effort hold for the rest of the turn. One that forks has them to itself.
   * @param {Host} host
   * @param {string | undefined} name
   */
  async fromSkill(host, name) {
    const frontmatter = this.#skills.get(name ?? "")?.frontmatter ?? {};
    const { model, effort } = choiceOf(frontmatter);
    if (frontmatter.context !== "fork" && (model || effort))
      await this.#session.observe(host, { type: "pin", model, effort, turn: true });
  }

  /**
   * @param {Host} host
   * @param {string | undefined} requested_model none for the default
   */
  async #pinModel(host, requested_model) {
    const to_model = this.#session.selected;
    await this.#session.record(host, { type: "model_switch", source: "command", to_model, requested_model });
  }

  /**
   * @param {Host} host
   * @param {string | undefined} level
   */
  async #pinEffort(host, level) {
    const effort = effortOf(level);
    if (effort) await this.#session.record(host, { type: "pin", effort });
    else if (level === "auto") await this.#session.record(host, { type: "pin", reset_effort: true });
  }
}

/** @param {Frontmatter} frontmatter */
export function choiceOf({ model, effort }) {
  return { model: typeof model === "string" ? model : undefined, effort: effortOf(effort) };
}
