// The parts of the answers of `tierwise pipe` that this plugin reads.

export type Reason = { rule: string; text: string; words: string[] };
export type Choice = { model: string | null; effort?: string | null };
export type Route = Choice & { model_id: string | null };
export type Standing = { mode: string; bar: string; guard: boolean; aliased: string[]; warnings: string[] };
export type Assignment = Route & { role: string; agent: string; prompt: string };
export type Judges = Route & { deadline_ms: number; prompt: string; system: { effort: string; tier: string } };
export type Action =
  { type: "send_back" | "notify"; message: string } | ({ type: "spawn" } & Assignment) | { type: "escalation" | "gap" };

type Answer = Route & { reasons: Reason[]; actions?: Action[]; stored: Standing };

export interface Answers {
  route: Answer & { recommended: Choice; rule: string; prompt?: string; directive?: string; judges?: Judges };
  observe: Answer;
  guard: Answer & { verdict: "pass" | "ask" | "deny" };
  spawn: Answer & { denied: boolean; depth: number };
}
