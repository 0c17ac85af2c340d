/** What discovery needs to know of one configuration file. */
export interface ConfigFile {
  /** Those that are local paths, as written. */
  moduleSources: string[];
  backend: 'declared' | 'none' | 'unreadable';
  /** The literal name in `terraform { cloud { workspaces {} } }`. */
  cloudWorkspace: string | null;
}

export const UNREADABLE: ConfigFile = {
  moduleSources: [],
  backend: 'unreadable',
  cloudWorkspace: null,
};

export function isLocalSource(source: string): boolean {
  return /^\.\.?([/\\]|$)/.test(source);
}

/** The engines pass over hidden files. */
export function isEngineFile(path: string): boolean {
  return /(^|\/)[^./][^/]*\.(tf|tofu)(\.json)?$/.test(path);
}

export function isTerragruntFile(path: string): boolean {
  return /(^|\/)terragrunt\.hcl(\.json)?$/.test(path);
}

export function isCodeFile(path: string): boolean {
  return isEngineFile(path) || isTerragruntFile(path);
}

/** A committed `.terraform` holds copies of modules, and none of the repository's projects. */
export function isInEngineCache(path: string): boolean {
  return /(^|\/)\.(terraform|terragrunt-cache)\//.test(path);
}

/** A file that does not parse may still call modules, and missing one would hide a change. */
export function salvage(text: string): ConfigFile {
  const sources = text.matchAll(/\bsource"?\s{0,64}[=:]\s{0,64}"([^"\n]{1,1024})"/g);
  const moduleSources = Array.from(sources, ([, source = '']) => source).filter(isLocalSource);
  return { ...UNREADABLE, moduleSources };
}
