// The parts of Claude Code's mod interface that this plugin uses.

export type Piece = { stream: "stdout" | "stderr"; text: string } | { exit: unknown };
export type Timer = { cancel(): void };
export type Usage = {
  context: { tokens?: number; percent?: number };
  promptCache?: { expiresAt?: number; ttl: "5m" | "1h" };
  cost?: { usd: number };
  rateLimits: Limit[];
};
export type Limit = { kind: string; percentUsed: number; resetsAt?: string };
export type Completed = { text?: string; model?: string; status?: number | null; usage: Omit<StepUsage, "model"> };
export type Completion = {
  model: string;
  prompt: string;
  system?: string;
  effort?: string;
  maxTokens?: number;
  timeoutMs?: number;
  /** Puts the main conversation's last request before the prompt. */
  from?: Record<string, never>;
};
export type Signal = { aborted: boolean } & Record<"addEventListener" | "removeEventListener", Listen>;
type Listen = (event: "abort", listener: () => unknown) => void;
export type TextStyle = { color?: string; dimColor?: boolean; weight?: "bold"; wrap?: "truncate" };
export type Text = (props: TextStyle & { children: unknown }) => unknown;

export interface Engine {
  plugin: { name: string; root: string };
  agent: { spawn(agent: OwnSpawn): Promise<Spawned> };
  clock: {
    now(): Promise<number>;
    after(ms: number, run: () => void): Timer;
    every(ms: number, run: () => void): Timer;
  };
  command: {
    register(spec: { name: string; description: string; argumentHint: string; immediate: true }): Promise<unknown>;
  };
  config: { list(): Promise<{ key: string; value: unknown }[]> };
  env: { get(name: string): Promise<string | undefined>; set(name: string, value?: string): Promise<unknown> };
  fs: { read(path: string): Promise<string>; exists(path: string): Promise<boolean> };
  model: { complete(call: Completion): Promise<Completed> };
  process: {
    open(child: { argv: string[] }): Promise<{ token: unknown }>;
    send(input: { token: unknown; text: string }): Promise<void>;
    read(child: { token: unknown }): Promise<Piece>;
    close(child: { token: unknown }): Promise<void>;
    run(argv: string[], options: { timeoutMs: number }): Promise<{ stdout: string }>;
    hookEnv(): Promise<Record<string, string>>;
  };
  prompt: { fill(draft: { text: string; mode: "replace" }): Promise<unknown> };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    root(): Promise<string>;
    model(): Promise<string>;
    usage(): Promise<Usage>;
    info(): Promise<{ agentType?: string; dataRules?: string[] }>;
    messages(): Promise<Message[]>;
    messages(form: { as: "api" }): Promise<ApiMessage[]>;
    append(row: { message: { type: "user"; content: { type: "text"; text: string }[] } }): Promise<unknown>;
  };
  settings: { read(layer: { source?: SettingsSource }): Promise<SettingsFile> };
  state: {
    get(value: { plugin: "engine"; key: "mode" }): Promise<{ value: string }>;
    get(value: { plugin: "engine"; key: "rules" }): Promise<{ value?: { directories: { path: string }[] } }>;
  };
  tool: { call(call: { tool: "TaskStop"; task_id: string }): Promise<unknown> };
  ui: {
    log(text: string): void;
    ask(question: string, choices: { options: string[]; header: string }): Promise<string>;
    invalidate(event: "ui.render"): void;
    resolve(site: unknown): { Text: Text };
  };
}

export type SettingsSource = "user" | "project" | "local" | "flag" | "policy";
export type SettingsFile = {
  env?: Record<string, string>;
  effortLevel?: string;
  lockedEffortLevel?: string;
  maxEffortLevel?: string;
  modelSettings?: Record<string, { maxEffortLevel?: string }>;
  availableModels?: string[];
  availableModelsMatch?: string;
  deniedModels?: string[];
  modelOverrides?: Record<string, string>;
  advisorModel?: string;
  fallbackModel?: string[];
  useAutoModeDuringPlan?: boolean;
  attribution?: { commit?: string };
};
export type Prompt = {
  text: string;
  origin: { kind: string };
  command?: { name: string };
  attachments?: unknown[];
  context?: string[];
  /** The turn that was running when the prompt was typed. */
  turnId?: string;
};
export type Command = { command: string; args: string };
export type Message = { role: "user" | "assistant"; text: string; toolUses: unknown[] };
export type ApiMessage = { role: string; content: unknown };
export type Row = {
  message: { content: { text?: string }[] };
  origin: { kind: string; model?: string };
  agentId?: string;
};
export type Compact = { trigger: string; agentId?: string; instructions?: string; messages: Message[] };
export type Compacted = { messages: Message[]; usage?: Completed["usage"] } | { skip: string };
export type Frontmatter = { model?: unknown; effort?: unknown; agent?: unknown; context?: unknown };
export type SkillPrompt = { skill: string; text: string; frontmatter: Frontmatter };
export type Step = { turnId: string; model: string; effort?: string | number; agentId?: string };
export type StepResult = { stopReason: string | null; usage: StepUsage | null };
export type Chunk = { kind: string; stopReason?: string | null };
export type Response = AsyncGenerator<Chunk, StepResult>;
export type Send = ((step: Step) => Response) & { signal: Signal };
export type StepUsage = {
  model: string;
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
};
export type Offered = { agent: string };
export type Spawn = {
  tool_use_id: string;
  parentModel: string;
  prompt: string;
  subagentType: string;
  model?: string;
  parentAgentId?: string;
  fork: boolean;
  resume?: { agentId: string };
};
export type OwnSpawn = { subagentType: string; description: string; prompt: string; model: string };
export type Spawned = { agentId?: string; deny?: string };
export type Report = { agentId: string; status: string; text: string };
export type ToolCall = { tool: string; tool_use_id: string; agentId?: string; effort?: unknown };
export type ToolResult = { deny?: string; text?: string; isError?: true; result?: { commandName?: string } };
export type ToolCheck = { tool: string; input: unknown; tool_use_id?: string; agentId?: string; isReadOnly?: true };
export type Permission = { decision: "allow" | "ask" | "deny"; reason?: string };
export type Stop = { last_assistant_message?: string; background_tasks?: { type: string }[] };
export type ModelSwitch = { to_model: string; requested_model: string | null; source: string };

/** The input and the result of each event. */
interface Events {
  "session.start": [{ isInteractive: boolean }, unknown];
  "attribution.text": [{ text: string }, { text: string }];
  "classic.PostCompact": [{ compact_summary: string; agent_id?: string }, unknown];
  "classic.SessionStart": [{ session_id: string; source: string; agent_id?: string }, unknown];
  "classic.PostModelSwitch": [ModelSwitch, unknown];
  "classic.Stop": [Stop, { block?: string }];
  "command.run": [Command, { text?: string; isTextDisplayOnly?: boolean }];
  "session.append": [Row, unknown];
  "session.compact": [Compact, Compacted];
  "prompt.submit": [Prompt, { drop?: string }];
  "prompt.attachment": [{ type: string; text: string; agentId?: string }, { text: string | null }];
  "turn.start": [{ text: string; agentId?: string }, unknown];
  "skill.prompt": [SkillPrompt, unknown];
  "agent.offer": [Offered, unknown];
  "agent.spawn": [Spawn, Spawned];
  "agent.report": [Report, { consumed?: string }];
  "tool.call": [ToolCall, ToolResult];
  "tool.run": [ToolCall, ToolResult];
  "tool.check": [ToolCheck, Permission];
  "ui.render": [{ props: { hasSurvey: boolean; bodyColumns: number } }, unknown];
}

type Next<In, Out> = ((e: In) => Promise<Out>) & { origin: { plugin: string }; signal: Signal };
type Hook<Name extends keyof Events> = (
  $: Engine,
  e: Events[Name][0],
  next: Next<Events[Name][0], Events[Name][1]>,
) => Events[Name][1] | Promise<Events[Name][1]>;

export interface On {
  (event: "turn.step", hook: ($: Engine, e: Step, next: Send) => Response): void;
  <Name extends keyof Events>(event: Name, hook: Hook<Name>): { catch(handler: Hook<Name>): void };
  <Name extends keyof Events>(event: Name, matcher: Record<string, string | string[]>, hook: Hook<Name>): void;
}
