// Does what main.py does, in the Vercel AI SDK.

import { readFileSync } from "node:fs";

import { anthropic } from "@ai-sdk/anthropic";
import { generateText, jsonSchema, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { tierwise } from "tierwise/ai";

const write_file = tool({ inputSchema: jsonSchema({ type: "object" }), execute: () => ({ at: new Date() }) });
const options = { tools: { write_file }, stopWhen: stepCountIs(5), maxRetries: 0, providerOptions: { anthropic: { effort: "max" } } };

async function reply(model, messages, stream) {
  if (!stream) return generateText({ model, messages, ...options });
  let failure;
  const result = streamText({ model, messages, ...options, onError: ({ error }) => (failure = error) });
  await result.consumeStream();
  if (failure) throw failure;
  return { text: await result.text, responseMessages: await result.responseMessages };
}

/* oxlint-disable no-await-in-loop -- a conversation takes turns */
for (const [prompts, stream] of JSON.parse(readFileSync(0, "utf8"))) {
  const model = wrapLanguageModel({ model: anthropic("claude-sonnet-5-6"), middleware: tierwise(anthropic) });
  const messages = [];
  let result;
  try {
    for (const content of prompts) {
      messages.push({ role: "user", content });
      result = await reply(model, messages, stream);
      messages.push(...result.responseMessages);
    }
    console.log(result.text);
  } catch (error) {
    console.log("status", error.statusCode);
  }
}
