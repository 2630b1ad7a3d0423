// Reads how the user has set Claude Code up. The program decides what follows from it.

/** @import { Setup } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @typedef {Awaited<ReturnType<typeof readSettings>>} Settings */
import { readConfigMenu, resolveAlias } from "./tricks.js";

/**
 * What stays the same for as long as Claude Code runs.
 * @param {Host} host
 * @returns {Promise<Setup>}
 */
export async function readSetup(host) {
  const [variables, providers, betasOff, info] = await Promise.all([
    host.aliasVariables(),
    host.providerVariables(),
    host.betasVariable(),
    host.info(),
  ]);
  const isCloud = providers.some(isOn);
  const [haiku, sonnet, opus] = await Promise.all(
    ["haiku", "sonnet", "opus"].map((alias, at) => variables[at] || (isCloud ? resolveAlias(host, alias) : undefined)),
  );
  const effort_loses_cache = isCloud || isOn(betasOff) || info.dataRules?.includes("hipaa");
  return { haiku, sonnet, opus, agent: info.agentType, effort_loses_cache };
}

/**
 * What can change between two prompts with no event.
 * @param {Host} host
 */
export async function readSettings(host) {
  const [all, flags, menu] = await Promise.all([host.settings(), host.settings("flag"), readConfigMenu(host)]);
  // The plugin's summary takes the place of the host's whole compaction, and so of the user's hooks before it.
  const hasCompactHooks = Boolean(all.hooks?.PreCompact?.length);
  return {
    text: JSON.stringify(all),
    available: all.availableModels,
    advisor: all.advisorModel,
    hasFallbackChain: Boolean(all.fallbackModel?.length),
    flagEffort: flags.effortLevel,
    /** The selection as `/config` shows it: an alias, an id, or "Default (recommended)". */
    modelRow: menu.model,
    fast: menu.fast,
    hasCompactHooks,
    /** The plugin's compaction runs through Claude Code's automatic one. */
    canCompact: menu.autoCompact && !hasCompactHooks,
  };
}

/** @param {string | undefined} variable */
function isOn(variable) {
  return /^(1|true|yes|on)$/i.test(variable?.trim() ?? "");
}
