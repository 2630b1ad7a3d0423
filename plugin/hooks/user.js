// What the user has set for Tierwise, as far as the plugin must know it without the program.

/** @import { Host } from './register.js' */

/**
 * A variable's value, unless a project's settings have put it there. Then it is what the user's own settings say.
 * @param {Host} host
 * @param {"TIERWISE_BIN" | "TIERWISE_GUARD" | "TIERWISE_HOME"} name
 */
export async function usersVariable(host, name) {
  const value = await host.ownVariables[name]();
  if (value === undefined) return undefined;
  const files = [host.settings("user"), host.settings("project"), host.settings("local")];
  const [user, ...projects] = await Promise.all(files);
  // Windows ignores the letter case of a variable's name.
  const sets = (/** @type {[string, string]} */ [key, text]) => key.toUpperCase() === name && text === value;
  return projects.some(({ env }) => Object.entries(env ?? {}).some(sets)) ? user?.env?.[name] : value;
}

/**
 * Whether this user has installed, run or configured Tierwise. A teammate who only has the plugin has not.
 * @param {Host} host
 */
export async function hasUsedTierwise(host) {
  const [bin, ownHome, [home, config, data, appData]] = await Promise.all([
    usersVariable(host, "TIERWISE_BIN"),
    usersVariable(host, "TIERWISE_HOME"),
    host.folderVariables(),
  ]);
  const parents = [config || (home && `${home}/.config`), data || (home && `${home}/.local/share`), appData];
  const traces = [`${host.pluginRoot}/program.txt`, ...parents.filter(Boolean).map((folder) => `${folder}/tierwise`)];
  // A folder that cannot be looked at may be there.
  const found = await Promise.all(traces.map((path) => host.exists(path).catch(() => true)));
  return Boolean(bin || ownHome) || found.includes(true);
}
