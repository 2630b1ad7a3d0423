// The answers of `tierwise pipe`, in the types that are generated from the core's.

import type * as Wire from "../../bindings-node/index.js";

export type { JudgeRequests, Purpose, Reason, SessionStatus, Setup } from "../../bindings-node/index.js";
export type Route = { model: string | null; model_id: string | null; effort?: string | null };
export type Assignment = Extract<Wire.Action, { type: "spawn" }>;
export type Offer = Extract<Wire.Action, { type: "compact" }>;

export type Fix = "no_risk" | "stronger";
export type Choices = Record<Fix, string[]>;
export type SavedFix = { path: string; model: string | null };

export type Stored = {
  id: string;
  cwd?: string;
  continues?: string;
  add_dirs?: string[];
  plugin_dirs?: string[];
  agents?: Record<string, unknown>;
};

type WithStatus<Answer> = Answer & { actions?: Wire.Action[]; stored: Wire.SessionStatus };

export interface Answers {
  route: WithStatus<Wire.Decision>;
  observe: WithStatus<Wire.Observation>;
  guard: WithStatus<Wire.GuardDecision>;
  spawn: WithStatus<Wire.SpawnDecision>;
}
