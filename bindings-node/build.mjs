// Builds the addon and the program, and puts them where native.js looks. npm runs this for a git install and for
// `npm pack`. An argument names the Cargo profile.

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { basename } from "node:path";

const build = ["build", "--profile", process.argv[2] ?? "release", "--locked", "-p", "tierwise-node", "-p", "tierwise-cli"];
const cargo = spawnSync("cargo", [...build, "--message-format=json-render-diagnostics"], {
  cwd: new URL(".", import.meta.url),
  encoding: "utf8",
  maxBuffer: Infinity,
  stdio: ["ignore", "pipe", "inherit"],
});
if (cargo.error) {
  console.error(`Building Tierwise needs Rust, and cargo did not start (${cargo.error.message}). See https://rustup.rs`);
}
if (cargo.status !== 0) process.exit(1);

/** @type {{ target?: { name: string }, filenames: string[], executable?: string | null }[]} */
const messages = JSON.parse(`[${cargo.stdout.trim().replaceAll("\n", ",")}]`);
const library = messages
  .flatMap((message) => (message.target?.name === "tierwise_node" ? message.filenames : []))
  .find((file) => /\.(so|dylib|dll)$/.test(file));
const program = messages.find((message) => message.executable)?.executable;
if (!library || !program) throw new Error("cargo built no shared library or no program for this target");

place(library, "tierwise.node");
place(program, `bin/${basename(program)}`);

/** Writing over a file in place would crash the processes that have it loaded. @type {(from: string, to: string) => void} */
function place(from, to) {
  const target = new URL(to, import.meta.url);
  mkdirSync(new URL(".", target), { recursive: true });
  rmSync(target, { force: true });
  copyFileSync(from, target);
}
