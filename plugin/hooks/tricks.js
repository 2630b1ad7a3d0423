// What the plugin relies on that Claude Code does not promise. Check each of these against a new version of it.

/** @import { Prompt, Response, Row, SkillPrompt, ToolResult } from '../types/host.js' */
/** @import { Stored } from '../types/wire.js' */
/** @import { Host } from './register.js' */

/** Flags that only a script's run has, and whose limit or form one more message could break. */
const SCRIPT_FLAGS = ["--max-turns", "--max-budget-usd", "--json-schema"];
const PROBE_MS = 3000;
const MAX_WAITING = 32;

// Reading what the host does not tell

/** Claude Code's command line. It does not tell a mod its arguments, but the system does. */
export class Launch {
  #words;

  /**
   * @param {string[]} words
   * @param {boolean} isExact false if the line was split at spaces, so that a prompt's words may pass for flags
   */
  constructor(words = [], isExact = false) {
    this.#words = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
    this.isExact = isExact;
  }

  /** @param {Host} host */
  static async read(host) {
    const { CLAUDE_PID = "" } = await host.hookVariables();
    const output = async (/** @type {string[]} */ argv) => (await host.run(argv).catch(() => undefined))?.stdout ?? "";
    const exact = await output(["cat", `/proc/${CLAUDE_PID}/cmdline`]);
    if (exact) return new Launch(exact.split("\0"), true);
    return new Launch((await output(["ps", "-ww", "-o", "args=", "-p", CLAUDE_PID])).split(/\s+/));
  }

  /**
   * The value of each use of a flag.
   * @param {string} flag
   */
  values(flag) {
    return this.#words.flatMap((word, at) => {
      if (word === flag) return this.#words.slice(at + 1, at + 2);
      return word.startsWith(`${flag}=`) ? [word.slice(flag.length + 1)] : [];
    });
  }

  /** @param {string} flag */
  value(flag) {
    return this.values(flag).at(-1);
  }

  /**
   * Whether a script reads the answers of a run that has no terminal. An editor, where a person reads them, streams its
   * prompts in as the SDK does, but names itself.
   * @param {string | undefined} entrypoint
   */
  isScript(entrypoint = "sdk-cli") {
    const isOneShot = this.#words.some(Boolean) && this.value("--input-format") !== "stream-json";
    if (isOneShot || SCRIPT_FLAGS.some((flag) => this.value(flag) !== undefined)) return true;
    // Where the flags cannot be read, `claude -p` is taken for a script.
    return entrypoint === "sdk-cli" ? !this.#words.some(Boolean) : entrypoint.startsWith("sdk-");
  }

  /**
   * The definitions in `--agents`.
   * @returns {Stored['agents']}
   */
  get agents() {
    try {
      return JSON.parse(this.value("--agents") ?? "");
    } catch {
      return undefined;
    }
  }
}

/**
 * `/effort` raises no event, nor does a choice of the model in use. So the text of their confirmations is read.
 * @param {Row} row what a command has added to the conversation
 */
export function readConfirmation({ message }) {
  const text = /^<local-command-stdout>(.*)/.exec(message.content[0]?.text ?? "")?.[1];
  if (!text) return undefined;
  return {
    setsModel: text.startsWith("Set model to"),
    isDefault: text.includes("(default)"),
    effort: /(?:^Set effort level to|^Effort level set to|^Set model .* with) \W*(\w+)/.exec(text)?.[1],
  };
}

/**
 * The settings files do not show what is in force in this session, so the rows of the `/config` menu are read.
 * @param {Host} host
 */
export async function readConfigMenu(host) {
  const rows = await host.configRows();
  const row = (/** @type {string} */ key) => rows.find((it) => it.key === key)?.value;
  return { model: String(row("model")), fast: row("fast") === true, autoCompact: row("autoCompact") === true };
}

/**
 * One flag marks both a tool that failed and one that never ran. A command that ran has an exit code in its text, and
 * a server has its own words. Any other error did nothing.
 * @param {string} tool
 * @param {ToolResult} result
 */
export function hasRun(tool, { deny, isError, text }) {
  return deny === undefined && (!isError || text?.startsWith("Exit code ") || tool.startsWith("mcp__"));
}

/**
 * A skill that forks raises no spawn, so its agent is known by the text that its turn starts with.
 * @param {SkillPrompt[]} skills
 * @param {string} text
 */
export function findForkedSkill(skills, text) {
  return skills.find((skill) => skill.frontmatter.context === "fork" && skill.text === text);
}

/** Prompts typed during a turn. The host delivers them later with no id, so each is known by its text. */
export class WaitingPrompts {
  /** @type {{ typed: Prompt, text: string }[]} */
  #waiting = [];

  /**
   * @param {Prompt} typed
   * @param {string} text as the host will deliver it
   */
  add(typed, text) {
    this.#waiting = [...this.#waiting, { typed, text: text.trim() }].slice(-MAX_WAITING);
  }

  /** @param {string} delivered */
  take(delivered) {
    const taken = this.#waiting.filter(({ text }) => delivered.includes(text));
    this.#waiting = this.#waiting.filter((waiting) => !taken.includes(waiting));
    return taken.map(({ typed }) => typed);
  }
}

// Model calls that are made only to see what happens

/**
 * @param {Host} host
 * @param {string} model
 * @param {number} timeoutMs
 */
function askForOneToken(host, model, timeoutMs) {
  return host.complete({ model, prompt: ".", maxTokens: 1, timeoutMs }).catch(() => undefined);
}

/**
 * A cloud has older models behind the aliases. A call tells which, even if it is cut short at once.
 * @param {Host} host
 * @param {string} alias
 */
export async function resolveAlias(host, alias) {
  return (await askForOneToken(host, alias, 1))?.model;
}

/**
 * The host tells a mod nothing of why a request failed, so a call for one token asks for the status.
 * It is null if there is no connection.
 * @param {Host} host
 * @param {string} model
 */
export async function probeStatus(host, model) {
  return (await askForOneToken(host, model, PROBE_MS))?.status;
}

// Working around how the host runs hooks

/**
 * An interrupt fails every call on the host that stems from the interrupted hook. So jobs run in turn from one loop,
 * which stems from the hook that made the queue.
 */
export class Queue {
  /** @type {(() => Promise<void>)[]} */
  #jobs = [];
  #wake = () => {};

  constructor() {
    void this.#serve();
  }

  /**
   * @template Result
   * @param {() => Promise<Result>} job
   * @returns {Promise<Result>}
   */
  run(job) {
    return new Promise((resolve, reject) => {
      this.#jobs.push(() => job().then(resolve, reject));
      this.#wake();
    });
  }

  async #serve() {
    for (;;) await (this.#jobs.shift()?.() ?? new Promise((wake) => (this.#wake = () => wake(undefined))));
  }
}

/**
 * A hook's time limit stands still only during a call on the host, so this reads from a silent child while it waits.
 * @template Result
 * @param {Host} host
 * @param {unknown} token the child, which is closed afterwards
 * @param {Promise<Result>} work
 */
export function waitWithoutTimeLimit(host, token, work) {
  const idle = async () => {
    while (!("exit" in (await host.read(token))));
  };
  idle().catch(() => {});
  return work.finally(() => host.close(token).catch(() => {}));
}

/**
 * Reads a response up to its first content. A failed request throws nothing: its error message comes in opaque
 * chunks, which must be held back to keep it off the screen, and then it ends with no stop reason. So does a refusal,
 * and the host acts on that only once it is handed those chunks.
 * @param {Response} stream
 */
export async function readToContent(stream) {
  const held = [];
  let piece = await stream.next();
  for (; !piece.done && ["engine", "stop"].includes(piece.value.kind); piece = await stream.next())
    held.push(piece.value);
  const hasRefused = piece.done && held.some(({ stopReason }) => stopReason === "refusal");
  return { held, piece, hasRefused, hasFailed: piece.done && piece.value.stopReason === null && !hasRefused };
}

/**
 * A terminal puts a dropped prompt back for editing once the hook has returned, so a timer takes it away again.
 * @param {Host} host
 */
export function clearDroppedPrompt(host) {
  host.after(0, () => host.emptyComposer().catch(() => {}));
}
