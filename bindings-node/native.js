// Finds the addon and the program. A release has them in an optional package for each platform. A build from source
// has them beside this file.

"use strict";

const { existsSync, readFileSync } = require("node:fs");

/** @type {{ version: string, optionalDependencies?: Record<string, string> }} */
const { version, optionalDependencies: packages } = require("../package.json");

const platform = `${process.platform}-${process.arch}${usesMusl() ? "-musl" : ""}`;
const ownPackage = `@tierwise/${platform}`;

function usesMusl() {
  try {
    // `process.report` knows too, but is slow, and a hook loads this file at every call.
    return process.platform === "linux" && readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-");
  } catch {
    return false;
  }
}

/** @returns {unknown} */
function loadAddon() {
  try {
    // A bundler carries only a file that is named in full, and passes over a missing one only inside `try`.
    if (!packages) return require("./tierwise.node");
    if (platform === "linux-x64") return require("@tierwise/linux-x64/tierwise.node");
    if (platform === "linux-arm64") return require("@tierwise/linux-arm64/tierwise.node");
    if (platform === "linux-x64-musl") return require("@tierwise/linux-x64-musl/tierwise.node");
    if (platform === "linux-arm64-musl") return require("@tierwise/linux-arm64-musl/tierwise.node");
    if (platform === "darwin-x64") return require("@tierwise/darwin-x64/tierwise.node");
    if (platform === "darwin-arm64") return require("@tierwise/darwin-arm64/tierwise.node");
    if (platform === "win32-x64") return require("@tierwise/win32-x64/tierwise.node");
    if (platform === "win32-arm64") return require("@tierwise/win32-arm64/tierwise.node");
    throw new Error(`no addon is known for ${platform}`);
  } catch (cause) {
    throw Object.assign(new Error(explain(cause), { cause }), { code: "addon_missing" });
  }
}

/** The program that came with this package, if it is there. */
function findProgram() {
  const folder = packages ? folderOf(ownPackage) : __dirname;
  const path = `${folder}/bin/tierwise${process.platform === "win32" ? ".exe" : ""}`;
  return folder && existsSync(path) ? path : undefined;
}

/** @param {string} name */
function folderOf(name) {
  try {
    const manifest = require("node:module").createRequire(__filename).resolve(`${name}/package.json`);
    return require("node:path").dirname(manifest);
  } catch {
    return undefined;
  }
}

/**
 * Why the addon or the program does not work, and the way out.
 * @param {unknown} [cause]
 */
function explain(cause) {
  const fromSource = "install Tierwise from its git repository, which builds it with Rust";
  const detail = cause instanceof Error ? ` (${cause.message.split("\n")[0]})` : "";
  if (!packages) {
    return (
      `Tierwise's native files for ${platform} are missing or cannot be loaded${detail}. npm builds them, with Rust, in ` +
      "the package's `prepare` script: install from git without --ignore-scripts, run `npm run prepare` in a clone, " +
      "or install a tarball that was packed for this platform."
    );
  }
  if (!(ownPackage in packages)) {
    const supported = Object.keys(packages).map(platformOf).join(", ");
    return `Tierwise ${version} has no package for ${platform}, only for ${supported}. Here, ${fromSource}.`;
  }
  if (folderOf(ownPackage)) {
    const needs = /^linux-\w+$/.test(platform) ? " It needs glibc 2.28 or later." : "";
    return `${ownPackage} is installed, but does not work here${detail}.${needs} Install it again, or ${fromSource}.`;
  }
  const other = Object.keys(packages).find(folderOf);
  if (other) {
    return (
      `Tierwise was installed for ${describe(platformOf(other))}, but this system is ${describe(platform)} and needs ` +
      `${ownPackage}. Delete node_modules and run \`npm install\` on this system, instead of copying it from another.`
    );
  }
  return (
    `Tierwise needs the optional package ${ownPackage}, which is not installed. --omit=optional leaves it out, and so ` +
    "may a lock file from another system. Run `npm install --include=optional`; if that is not enough, delete " +
    "node_modules and the lock file first."
  );
}

/** @param {string} name */
function platformOf(name) {
  return name.slice("@tierwise/".length);
}

/** @param {string} name */
function describe(name) {
  if (!name.startsWith("linux-")) return name;
  return name.endsWith("-musl") ? `${name.replace("-musl", "")} with musl` : `${name} with glibc`;
}

module.exports = { explain, findProgram, loadAddon };
