#!/usr/bin/env node
// The package's `tierwise` command: runs the program for this platform, and ends as it does.

"use strict";

const { spawn } = require("node:child_process");
const { explain, findProgram } = require("./native.js");

/** @type {(cause?: Error) => never} */
const fail = (cause) => {
  console.error(`error: ${explain(cause)}`);
  process.exit(2);
};

const child = spawn(findProgram() ?? fail(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", fail);
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) process.on(signal, () => child.kill(signal));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? 1;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
