// Only type-checked, never run.

import { type Decision, type ErrorCode, Router, type Rung, TierwiseError, hook, runHook } from "tierwise";

const router = new Router({ preset: "careful", config: { catalogue: { opus: "claude-opus-5-6" } } });
const decision: Decision = router.route("hi", { files: ["a.js"], verdict: { tier: "T1" }, state: undefined, now: null });
export const model: Rung | null = decision.model;
export const held: boolean = router.call("switch_check", { running: "opus", target: "haiku" }).held;
export const messages: string[] = router
  .observe({ type: "stop" }, { state: decision.state })
  .actions.flatMap((action) => (action.type === "send_back" ? [action.message] : []));
export const code = (error: unknown): ErrorCode | null => (error instanceof TierwiseError ? error.code : null);
export const output: string = hook("{}", { features: ["guard"] });
router.resolvePins({ candidate: decision.recommended, floor: { model: "opus" } });
const verdict = router.assess("hi");
const floor = router.floor("hi", { verdict });
router.switchCheck({ running: "opus", target: router.resolvePins({ floor, candidate: router.optimize({ verdict, floor }) }) });
export const id: string | null = router.route({ messages: [{ role: "user", content: "hi" }] }).model_id;
export const later: Promise<Decision> = router.session({ judge: async (call, { signal }) => fetch(call.model, { signal }) }).routeAsync("hi");

// @ts-expect-error
router.session().route("hi", { state: "" });
// @ts-expect-error
Router.load({ preset: "cheap" });
// @ts-expect-error
router.route("hi", { files: "a.js" });
// @ts-expect-error
router.route("hi", { last_replay: "" });
// @ts-expect-error
router.switchCheck({ running: "opus" });
// @ts-expect-error
runHook({ features: ["gaurd"] });
