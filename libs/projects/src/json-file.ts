import { type ConfigFile, isLocalSource, salvage } from './config-file.js';

/** In the JSON syntax, a list of objects may stand wherever one object may. */
function members(parents: unknown[], name?: string): unknown[] {
  return parents
    .flat()
    .flatMap((parent) => (typeof parent === 'object' && parent ? Object.entries(parent) : []))
    .filter(([key]) => name === undefined || key === name)
    .map(([, value]): unknown => value);
}

const strings = (values: unknown[]) => values.filter((value) => typeof value === 'string');

export function readJsonFile(text: string): ConfigFile {
  let root: unknown;
  try {
    root = JSON.parse(text);
  } catch {
    return salvage(text);
  }
  const settings = members([root], 'terraform');
  const cloud = members(settings, 'cloud');
  const calls = members(members([root], 'module'));
  return {
    moduleSources: strings(members(calls, 'source')).filter(isLocalSource),
    backend: cloud.length + members(members(settings, 'backend')).length > 0 ? 'declared' : 'none',
    cloudWorkspace: strings(members(members(cloud, 'workspaces'), 'name'))[0] ?? null,
  };
}
