// Routes subagents, and carries out what the program answers when a turn is about to end.

/** @import { Spawn, Spawned, Step, Stop } from '../types/host.js' */
/** @import { Assignment } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { Session } from './session.js' */
/** @typedef {{ name: string, depth: number, effort?: string | null }} Subagent */
/** @typedef {(spawn: Spawn) => Promise<Spawned>} Start */
import { explain } from './text.js'

/** The kinds of background task that are agents. A server that runs in a shell is none. */
const AGENT_TASKS = ['subagent', 'workflow']

export class Agents {
  #session
  /** @type {Map<string, Subagent>} */
  #known = new Map()
  /** @type {Set<Promise<unknown>>} */
  #starting = new Set()
  /** The agent of the program's own that is at work. @type {Assignment | undefined} */
  assignment

  /** @param {Session} session */
  constructor(session) {
    this.#session = session
  }

  /**
   * An agent may begin before its spawn has told its id.
   * @param {string} id
   */
  async find(id) {
    if (!this.#known.has(id)) await Promise.allSettled(this.#starting)
    return this.#known.get(id)
  }

  /**
   * A spawn sets the model; the effort goes on each request.
   * @param {Step} step
   * @param {string} id
   */
  async step(step, id) {
    const effort = (await this.find(id))?.effort
    return effort ? { ...step, effort } : step
  }

  /**
   * @param {Host} host
   * @param {Spawn} spawn
   * @param {Start} start
   * @returns {Promise<Spawned>}
   */
  async spawn(host, spawn, start) {
    const name = spawn.subagentType
    const parent = spawn.parentAgentId ? await this.find(spawn.parentAgentId) : undefined
    const depth = parent?.depth ?? (spawn.parentAgentId ? 1 : 0)
    const agent = { name, depth: depth + 1 }
    if (spawn.resume) return this.#start(start(spawn), this.#known.get(spawn.resume.agentId) ?? agent)

    const { available } = this.#session
    const request = { prompt: spawn.prompt, agent: name, model: spawn.model, parent: parent?.name, depth, available }
    const decision = await this.#session.ask(host, 'spawn', request)
    if (decision?.denied) return { deny: `Tierwise: ${decision.reasons.slice(-1).map(explain).join('')}` }
    // A fork shares its parent's cache, and so its model and effort.
    const route = spawn.fork ? undefined : decision
    const model = this.#session.spell(route)
    return this.#start(start(model ? { ...spawn, model } : spawn), { ...agent, effort: route?.effort })
  }

  /**
   * The route of an assignment is final. It is set here, since the Agent tool takes only aliases.
   * @param {Spawn} spawn
   * @param {Start} start
   */
  spawnOwn(spawn, start) {
    const started = start({ ...spawn, model: this.#session.spell(this.assignment), background: false })
    return this.#start(started, { name: spawn.subagentType, depth: 1, effort: this.assignment?.effort })
  }

  /**
   * Reports the stop and runs the agents that follow from it. Returns the message that sends the model back, if any.
   * @param {Host} host
   * @param {Stop} stop
   * @param {unknown} signal
   */
  async stop(host, stop, signal) {
    const background = stop.background_tasks?.some(task => AGENT_TASKS.includes(task.type))
    /** @type {object} */
    let event = { type: 'stop', last_reply: stop.last_assistant_message, background }
    for (;;) {
      const actions = (await this.#session.observe(host, event))?.actions ?? []
      const next = actions.find(action => action.type === 'spawn' || action.type === 'send_back')
      if (next?.type !== 'spawn') return next && 'message' in next ? next.message : undefined
      event = { type: 'agent_finished', answer: await this.#run(host, next, signal) }
    }
  }

  /**
   * Waiting on the host's own call takes none of the hook's time.
   * @param {Host} host
   * @param {Assignment} assignment
   * @param {unknown} signal
   */
  async #run(host, assignment, signal) {
    const { role, agent, model, prompt } = assignment
    this.assignment = assignment
    host.tell(`the ${role} starts on ${model}`)
    host.redraw()
    const input = { subagent_type: agent, description: `Tierwise ${role}`, prompt, run_in_background: false }
    const run = await host.runAgent(input, signal).catch(() => undefined)
    this.assignment = undefined
    host.redraw()
    return run?.result?.status === 'completed' ? run.result.content?.map(block => block.text).join('\n') : undefined
  }

  /**
   * @param {Promise<Spawned>} spawning
   * @param {Subagent} agent
   */
  #start(spawning, agent) {
    const started = spawning.then(spawned => {
      if (spawned.agentId) this.#known.set(spawned.agentId, agent)
      return spawned
    })
    this.#starting.add(started)
    return started.finally(() => this.#starting.delete(started))
  }
}
