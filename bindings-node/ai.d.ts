import type { LanguageModelMiddleware } from "ai";

import type { Decision, Router } from "./index";

type Call = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];
export type Model = Call["model"];
export type Params = Call["params"];
export type Usage = Awaited<ReturnType<Call["doGenerate"]>>["usage"];

export interface TierwiseOptions {
  /** Absent means `Router.load()`. */
  router?: Router | undefined;
  /** Gets each decision. */
  onRoute?: ((decision: Decision) => void) | undefined;
}

/**
 * Middleware that sets the model and effort of each request, and falls back when a model fails. The wrapped model runs
 * where there is no route.
 * @param provider Makes a model from its id, as `anthropic` does.
 */
export function tierwise(provider: (id: string) => Model, options?: TierwiseOptions): LanguageModelMiddleware;
