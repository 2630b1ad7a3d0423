// Reads how the user has set Claude Code up. The program decides what follows from it.

/** @import { SettingsFile } from '../types/host.js' */
/** @import { Effort, Setup } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @typedef {Awaited<ReturnType<typeof readSettings>>} Settings */
import { EFFORTS, effortOf } from "./text.js";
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
  return { haiku, sonnet, opus, cloud: isCloud, effort_loses_cache };
}

/**
 * What can change between two prompts with no event.
 * @param {Host} host
 */
export async function readSettings(host) {
  const [all, menu, policy, flags, ...others] = await Promise.all([
    host.settings(),
    readConfigMenu(host),
    host.settings("policy"),
    host.settings("flag"),
    host.settings("user"),
    host.settings("project"),
    host.settings("local"),
  ]);
  const locked_effort = effortOf(policy.lockedEffortLevel);
  /** @type {Setup} */
  const setup = {
    advisor: all.advisorModel,
    fast: menu.fast,
    effort: effortOf(all.effortLevel),
    overrides: all.modelOverrides,
    denied: policy.deniedModels,
    exact_versions: policy.availableModelsMatch === "exact",
    locked_effort,
    // Of the limits, only an administrator's and the flag's hold against a lock.
    ...effortLimits(locked_effort ? [policy, flags] : [policy, flags, ...others]),
  };
  return {
    text: JSON.stringify(all),
    setup,
    available: all.availableModels,
    hasFallbackChain: Boolean(all.fallbackModel?.length),
    hasOwnCredit: all.attribution?.commit !== undefined,
    plansInAutoMode: all.useAutoModeDuringPlan !== false,
    flagEffort: flags.effortLevel,
    /** The selection as `/config` shows it: an alias, an id, or "Default (recommended)". */
    modelRow: menu.model,
    /** An offered compaction runs through Claude Code's automatic one. */
    canCompact: menu.autoCompact,
  };
}

/**
 * Within a file a model's own limit replaces the general one, and across files the lowest wins.
 * @param {SettingsFile[]} files
 */
function effortLimits(files) {
  const lowest = (/** @type {string} */ model) => {
    const limits = files.map((file) => file.modelSettings?.[model]?.maxEffortLevel ?? file.maxEffortLevel);
    return EFFORTS.find((effort) => limits.includes(effort));
  };
  /** @type {Record<string, Effort>} */
  const max_effort_by_model = {};
  for (const model of files.flatMap((file) => Object.keys(file.modelSettings ?? {}))) {
    const limit = lowest(model);
    if (limit) max_effort_by_model[model] = limit;
  }
  return { max_effort: lowest(""), max_effort_by_model };
}

/** @param {string | undefined} variable */
function isOn(variable) {
  return /^(1|true|yes|on)$/i.test(variable?.trim() ?? "");
}
