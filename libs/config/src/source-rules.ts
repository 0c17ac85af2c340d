import { inlineCode } from '#core/comment/inline-code';
import { DEFAULT_REGISTRY } from '#core/engine-releases';
import type { SourceRules } from '#core/sources';
import type { EngineName } from '#core/workflow';
import { Glob } from './glob.js';

const MOST_NAMED = 10;

export interface UsedSources {
  providers: string[];
  /** As written, and none that is a local path. */
  modules: string[];
}

/**
 * `host/path`, without getter, scheme, user, query, `.git` and subdirectory. Null for a source that
 * could lead elsewhere than it reads, and for a file path.
 */
export function moduleAddress(source: string, engine: EngineName): string | null {
  const [located = ''] = source
    .toLowerCase()
    .replace(/^\w+::/, '')
    .split('?', 1);
  if (/[\\%#\s]|(?:^|[/:])\.\.(?:\/|$)/.test(located)) return null;
  const [, scheme, rest = ''] = /^([a-z][a-z\d+]*:\/\/)?(?:[^/@]*@)?(.*)$/.exec(located) ?? [];
  // In `git@host:path` the colon begins the path.
  const isScpStyle = scheme === undefined && /^[^/]*@/.test(located);
  const [path = ''] = (isScpStyle ? rest.replace(/:\/?/, '/') : rest).split('//', 1);
  if (path === '' || scheme === 'file://') return null;
  // Terragrunt's way to name a module of the public registry.
  if (scheme === 'tfr://' && path.startsWith('/')) return DEFAULT_REGISTRY[engine] + path;
  const isInPublicRegistry = scheme === undefined && /^[\w-]+\/[\w-]+\/[a-z\d]+$/.test(path);
  if (isInPublicRegistry && !isScpStyle) return `${DEFAULT_REGISTRY[engine]}/${path}`;
  return path.startsWith('/') ? null : path.replace(/(?:\.git)?\/?$/, '');
}

export function allowsProvider({ providers }: SourceRules, address: string): boolean {
  const parts = address.split('/');
  const matches = (pattern: string) =>
    pattern.split('/').every((part, index) => part === '*' || part === parts[index]);
  return providers?.some(matches) ?? true;
}

/** A message that names what `rules` do not allow, or null. */
export function refusalOf(
  rules: SourceRules,
  used: UsedSources,
  engine: EngineName,
  quote = (text: string) => text,
): string | null {
  const globs = rules.modules?.map((pattern) => new Glob(pattern));
  const modules = used.modules.flatMap((source) => {
    const address = moduleAddress(source, engine);
    if (!globs || (address !== null && globs.some((glob) => glob.matches(address)))) return [];
    return `the module ${quote(address ?? source.replace(/[^/:]*(?::[^/]*)?@|\?.*/g, ''))}`;
  });
  const providers = used.providers.filter((address) => !allowsProvider(rules, address));
  const refused = [...new Set([...providers.map((one) => `the provider ${one}`), ...modules])];
  if (refused.length === 0) return null;
  const allowed = (kind: keyof SourceRules, count: number) =>
    count === 0
      ? ''
      : ` Allowed ${kind}: ${rules[kind]?.map((one) => quote(one)).join(', ') || 'none'}.`;
  return (
    `The server does not allow ${refused.slice(0, MOST_NAMED).join(', ')} in this project.` +
    `${allowed('providers', providers.length)}${allowed('modules', modules.length)}` +
    " Use another source, or ask an operator to add it to `sources` in the server's repo config."
  );
}

/** For a Terragrunt unit's own `terraform.source`, which no engine lists. The answer is Markdown. */
export function unitRefusalOf(
  rules: SourceRules,
  sources: (string | null)[],
  engine: EngineName,
): string | null {
  if (rules.modules && sources.includes(null)) {
    return 'The server limits where modules come from, and cannot work out this `terraform.source`. Spell out its host and path.';
  }
  const modules = sources.filter((source) => source !== null);
  return refusalOf(rules, { providers: [], modules }, engine, inlineCode);
}
