// Builds the addon and puts it where index.js looks for it. npm runs this for a git install and for `npm pack`.

import { spawnSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";

const build = ["build", "--release", "--locked", "-p", "tierwise-node", "--message-format=json-render-diagnostics"];
const cargo = spawnSync("cargo", build, {
  cwd: new URL(".", import.meta.url),
  encoding: "utf8",
  maxBuffer: Infinity,
  stdio: ["ignore", "pipe", "inherit"],
});
if (cargo.error) {
  console.error(`Building Tierwise needs Rust, and cargo did not start (${cargo.error.message}). See https://rustup.rs`);
}
if (cargo.status !== 0) process.exit(1);

/** @type {{ target?: { name: string }, filenames: string[] }[]} */
const messages = JSON.parse(`[${cargo.stdout.trim().replaceAll("\n", ",")}]`);
const library = messages
  .flatMap((message) => (message.target?.name === "tierwise_node" ? message.filenames : []))
  .find((file) => /\.(so|dylib|dll)$/.test(file));
if (!library) throw new Error("cargo built no shared library for this target");

const addon = new URL(`tierwise.${process.platform}-${process.arch}.node`, import.meta.url);
// Writing over an addon in place would crash the processes that have it loaded.
rmSync(addon, { force: true });
copyFileSync(library, addon);
