import { UserError } from '#core/errors';
import { Glob } from './glob.js';
import type { YamlValue } from './yaml/yaml-value.js';

export const AUTODISCOVER_MODES = ['auto', 'enabled', 'disabled'] as const;
export type AutodiscoverMode = (typeof AUTODISCOVER_MODES)[number];

/** Undefined is unset. */
export interface Autodiscover {
  mode?: AutodiscoverMode;
  ignorePaths?: Glob[];
}

const MAX_IGNORE_PATHS = 200;

function parseIgnorePath(text: string): Glob {
  if (text.trim() === '' || text.startsWith('/')) {
    throw new UserError('must be a glob such as `examples/**`, without a leading `/`');
  }
  return new Glob(text.trim());
}

export function readAutodiscover(value: YamlValue): Autodiscover {
  const field = value.fields(['mode', 'ignore_paths']);
  const paths = field('ignore_paths').list((item) => item);
  paths?.[MAX_IGNORE_PATHS]?.refuse(
    `is more than the ${MAX_IGNORE_PATHS} allowed. Use wider globs`,
  );
  return {
    mode: field('mode').oneOf(AUTODISCOVER_MODES),
    ignorePaths: paths
      ?.slice(0, MAX_IGNORE_PATHS)
      .flatMap((item) => item.parsed(parseIgnorePath) ?? []),
  };
}
