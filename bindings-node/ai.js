"use strict";

// Middleware for the Vercel AI SDK. It uses only the SDK's types, so it loads nothing of it.

/** @import { Effort, Session } from "./index" */
/** @import { Model, Params, TierwiseOptions, Usage } from "./ai" */

const { Router, TierwiseError } = /** @type {typeof import("./index")} */ (require("./index.js"));

/** A conversation that has been dropped is read again from its messages, and loses only its real usage. */
const MAX_SESSIONS = 256;

/** @type {typeof import("./ai").tierwise} */
function tierwise(provider, { router = Router.load(), onRoute } = {}) {
  /** The latest conversations' sessions, by their first prompts. A request has its session to itself. @type {Map<string, Session>} */
  const sessions = new Map();

  /**
   * Makes the request on its route, and on the next one for as long as a model fails.
   * @template Result
   * @param {Model} own
   * @param {Params} params
   * @param {(model: Model, params: Params, finish: (usage: Usage) => void) => PromiseLike<Result>} send
   */
  async function routed(own, params, send) {
    const key = firstPrompt(params);
    const session = sessions.get(key) ?? router.session();
    sessions.delete(key);
    const keep = () => {
      sessions.set(key, session);
      if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value ?? key);
    };
    /** @type {{ model_id: string | null, effort: Effort | null } | null} */
    let route = decide(session, own, params, onRoute);
    for (;;) {
      const model = modelFor(route?.model_id, own);
      try {
        const isRouted = Boolean(route?.model_id ?? route?.effort);
        // oxlint-disable-next-line no-await-in-loop -- a model is tried only after the one before it has failed
        return await send(model, isRouted ? withEffort(params, route?.effort) : params, (usage) => {
          report(session, model, usage);
          keep();
        });
      } catch (error) {
        const status = /** @type {{ statusCode?: unknown } | undefined} */ (error)?.statusCode;
        route = route && typeof status === "number" ? session.fallBack(status) : null;
        if (route) continue;
        keep();
        throw error;
      }
    }
  }

  /** Another model's id gets the prefix that the own one has. @type {(id: string | null | undefined, own: Model) => Model} */
  function modelFor(id, own) {
    if (!id || id === own.modelId) return own;
    const start = own.modelId.indexOf(router.findModel(own.modelId).model_id ?? own.modelId);
    return provider(own.modelId.slice(0, Math.max(start, 0)) + id);
  }

  return {
    specificationVersion: "v4",
    wrapGenerate: ({ model: own, params: given }) =>
      routed(own, given, async (model, params, finish) => {
        const result = await model.doGenerate(params);
        finish(result.usage);
        return { ...result, response: { modelId: model.modelId, ...result.response } };
      }),
    wrapStream: ({ model: own, params: given }) =>
      routed(own, given, async (model, params, finish) => {
        const result = await model.doStream(params);
        const watch = new TransformStream({
          transform(part, controller) {
            if (part.type === "finish") finish(part.usage);
            controller.enqueue(part);
          },
        });
        return { ...result, stream: result.stream.pipeThrough(watch) };
      }),
  };
}

/** @type {(params: Params) => string} */
function firstPrompt({ prompt }) {
  const parts = prompt.find((message) => message.role === "user")?.content ?? [];
  return parts.map((part) => (part.type === "text" ? part.text.slice(0, 1000) : part.type)).join("\n");
}

/**
 * The SDK's providers fit the sampling to each model by themselves. A request that cannot be read stays as it is.
 * @param {Session} session
 * @param {Model} own
 * @param {Params} params
 * @param {TierwiseOptions["onRoute"]} onRoute
 */
function decide(session, own, params, onRoute) {
  try {
    const decision = session.route({
      messages: params.prompt,
      session_model: own.modelId,
      tools: params.tools,
      tool_choice: params.toolChoice,
      thinking: params.providerOptions?.anthropic?.thinking,
      max_tokens: params.maxOutputTokens,
    });
    onRoute?.(decision);
    return decision;
  } catch (error) {
    if (!(error instanceof TierwiseError)) throw error;
    process.emitWarning(`Tierwise left a request as it was: ${error.message}`);
    return null;
  }
}

/** A provider's own option would win over `reasoning`. @type {(params: Params, effort: Effort | null | undefined) => Params} */
function withEffort(params, effort) {
  const others = Object.entries(params.providerOptions ?? {}).map(([provider, options]) => [
    provider,
    { ...options, effort: undefined, reasoningEffort: undefined },
  ]);
  const reasoning = params.reasoning === "none" ? "none" : (effort ?? "provider-default");
  return { ...params, reasoning, providerOptions: Object.fromEntries(others) };
}

/** @type {(session: Session, model: Model, usage: Usage) => void} */
function report(session, model, { inputTokens: { total = 0, cacheRead = 0, cacheWrite = 0 }, outputTokens }) {
  if (total === 0) return;
  const input = Math.max(total - cacheRead - cacheWrite, 0);
  const tokens = { input, cache_read: cacheRead, cache_write: cacheWrite, output: outputTokens.total };
  session.observe({ type: "usage", model: model.modelId, ...tokens });
}

module.exports = { tierwise };
