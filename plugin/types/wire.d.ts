// The requests and answers of `tierwise pipe`, in the types that are generated from the core's.
// `tsc` finds an unknown field only in a literal that has a type, so give one to each object that becomes a request.

import type * as Wire from "../../bindings-node/index.js";

export type {
  Bar,
  Compact,
  CompactAction as Offer,
  Effort,
  Event,
  JudgeRequests,
  Meter,
  Mode,
  Preset,
  Purpose,
  Reason,
  Rung,
  SecondLookAction as SecondLook,
  SessionStatus,
  Setup,
  SpawnAction as Assignment,
} from "../../bindings-node/index.js";

export type Route = Pick<Wire.Decision, "model" | "model_id"> & { effort: Wire.Decision["effort"] | undefined };
/** A request's counts, which go into two kinds of event. */
export type Tokens = Pick<Wire.Usage, TokenField> & Pick<Wire.UsageEvent, TokenField>;
type TokenField = "model" | "input" | "cache_read" | "cache_write" | "output";

/** The operations that the plugin makes in a stored session. */
export type SessionOp = "route" | "observe" | "guard" | "spawn";
export type Requests = { [Op in keyof Operations]: Operations[Op]["request"] };
export type Answers = { [Op in keyof Operations]: Operations[Op]["answer"] };
export type StoredAnswers = { [Op in SessionOp]: Answers[Op] & { stored: Wire.SessionStatus } };

// The rest is the pipe's alone, and is not generated. It mirrors what `cli/src/pipe.rs` reads and writes.

interface Operations extends Pick<Wire.Operations, SessionOp> {
  set_everywhere: { request: Pick<Wire.Config, keyof Everywhere>; answer: Record<string, never> };
  correct: { request: Complaint; answer: Choices | SavedFix };
  side_prompt: {
    request: { topic: "summary" | "recap" | "question"; text?: string };
    answer: { prompt: string; max_tokens: number; purpose: Wire.Purpose };
  };
  read_offer_answer: {
    request: { text: string };
    answer: { compacts: boolean; instructions: string | null; setting: Wire.Compact | null };
  };
  read_summary: { request: { text: string }; answer: { summary: string | null } };
}

export type Failure = { error: { code: Wire.ErrorCode; message: string } };

export type Stored = {
  id: string;
  cwd?: string;
  continues?: string;
  add_dirs?: string[];
  plugin_dirs?: string[];
  /** The value of `--agents`, which is passed on whole. */
  agents?: Record<string, { description: string }>;
};

export type Everywhere = {
  [Key in "mode" | "bar" | "compact" | "preset" | "gate"]: NonNullable<Wire.Config[Key]>;
};

export type Fix = "no_risk" | "stronger";
export type Complaint = {
  prompt: string;
  model: Wire.Rung;
  risky_words?: string[];
  cwd?: string;
  fix?: { no_risk: string } | { stronger: string };
  everywhere?: boolean;
};
export type Choices = Record<Fix, string[]>;
export type SavedFix = { path: string; model: Wire.Rung | null };
