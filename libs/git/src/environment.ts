export type GitVariables = Record<string, string>;
export type GitConfig = Record<string, string>;

export const BASE_CONFIG: GitConfig = {
  'core.hooksPath': '/dev/null',
  'core.protectHFS': 'true',
  'core.protectNTFS': 'true',
  // A sealed plan names its commit, so nothing may be pruned, or lost in a power cut.
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'core.fsync': 'committed,reference',
};

/** Built from nothing, so that no configuration of the user or the system reaches git. */
export function gitEnvironment(variables: GitVariables = {}, config: GitConfig = {}): GitVariables {
  const settings = Object.entries({ ...BASE_CONFIG, ...config });
  return {
    PATH: process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin',
    // With HOME unset, curl would look the home directory up and read its .netrc.
    HOME: '/dev/null',
    LC_ALL: 'C',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    ...variables,
  };
}
