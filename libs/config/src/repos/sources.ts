import { DEFAULT_REGISTRY } from '#core/engine-releases';
import { UserError } from '#core/errors';
import type { SourceRules } from '#core/sources';
import { Glob } from '../glob.js';
import type { YamlValue } from '../yaml/yaml-value.js';

/** The engines' CLI config, which enforces these too, knows no other wildcards. */
const PROVIDER_PATTERN =
  /^(?:\*\/\*\/\*|(?:[a-z\d][a-z\d.-]*(?::\d+)?\/)?(?:\*\/\*|[a-z\d][a-z\d-]*\/(?:\*|[a-z\d][a-z\d-]*)))$/;

function parseProviderPattern(text: string): string[] {
  const pattern = text.toLowerCase();
  if (!PROVIDER_PATTERN.test(pattern)) {
    throw new UserError(
      'must be like `hashicorp/aws`, `hashicorp/*` or `registry.example.com/*/*`. A `*` stands for a whole part, and only at the end',
    );
  }
  if (pattern.split('/').length === 3) return [pattern];
  return Object.values(DEFAULT_REGISTRY).map((host) => `${host}/${pattern}`);
}

function parseModulePattern(text: string): string {
  if (text === '' || /^[!./]|::|:\/\/|@|\.git$/.test(text)) {
    throw new UserError(
      'must be a glob over host and path, such as `github.com/acme/*` or `registry.terraform.io/acme/**`, without a scheme, user or `.git`',
    );
  }
  return new Glob(text.toLowerCase()).source;
}

export function readSources(value: YamlValue): SourceRules | undefined {
  const field = value.fields(['providers', 'modules']);
  const providers = field('providers').list((item) => item.parsed(parseProviderPattern));
  const modules = field('modules').list((item) => item.parsed(parseModulePattern));
  if (!providers && !modules) return undefined;
  return { ...(providers && { providers: providers.flat() }), ...(modules && { modules }) };
}

/** Per list the last rule wins. Adds no key when no rule has one. */
export function mergeSources(rules: { sources?: SourceRules }[]): { sources?: SourceRules } {
  const given = rules.flatMap((rule) => rule.sources ?? []);
  return given.length === 0 ? {} : { sources: given.reduce((all, one) => ({ ...all, ...one })) };
}
