// Sends each argument as one prompt of a Claude Agent SDK session, with Tierwise's plugin loaded.

import { query } from "@anthropic-ai/claude-agent-sdk";
import { pluginPath } from "tierwise";

/** @type {import("@anthropic-ai/claude-agent-sdk").Options} */
const options = { plugins: [{ type: "local", path: pluginPath() }] };
for (const prompt of process.argv.slice(2)) {
  for await (const message of query({ prompt, options })) {
    if (message.type !== "result") continue;
    options.resume = message.session_id;
    console.log(message.subtype === "success" ? message.result : message.subtype);
  }
}
