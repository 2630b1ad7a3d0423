// Sends each argument as one prompt of a Claude Agent SDK session, on the model and effort that Tierwise picks.

import { PassThrough } from "node:stream";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { Router } from "tierwise";

const router = Router.load();
const input = new PassThrough({ objectMode: true });
const session = query({ prompt: input });
const now = () => Date.now() / 1000;
/** @type {import("tierwise").State | undefined} */
let state;

/** @param {string} prompt */
async function send(prompt) {
  const decision = router.route(prompt, { state, now: now(), host: { agents: false, judges: false } });
  state = decision.state;
  // Undefined and null go back to the session's own model and effort.
  await session.setModel(decision.model_id ?? undefined);
  await session.applyFlagSettings({ effortLevel: decision.effort });
  console.log(`> ${prompt} [${decision.model}, ${decision.effort}]`);
  input.write({ type: "user", message: { role: "user", content: decision.prompt ?? prompt }, parent_tool_use_id: null });
}

/**
 * Tells Tierwise what is cached, so that it changes model only where that pays.
 * @param {import("@anthropic-ai/claude-agent-sdk").SDKAssistantMessage["message"]} reply
 */
function observe({ model, usage }) {
  const tokens = {
    input: usage.input_tokens,
    cache_read: usage.cache_read_input_tokens,
    cache_write: usage.cache_creation_input_tokens,
    output: usage.output_tokens,
  };
  state = router.observe({ type: "usage", model, at: now(), ...tokens }, { state }).state;
}

const prompts = process.argv.slice(2);
async function sendNext() {
  const prompt = prompts.shift();
  if (prompt === undefined) input.end();
  else await send(prompt);
}

let replyId;
await sendNext();
for await (const message of session) {
  // A reply comes as one message for each of its blocks, and subagents have caches of their own.
  if (message.type === "assistant" && !message.parent_tool_use_id && message.message.id !== replyId) {
    replyId = message.message.id;
    observe(message.message);
  } else if (message.type === "result") {
    console.log(message.subtype === "success" ? message.result : message.subtype);
    await sendNext();
  }
}
