import { LIMIT_FLAG_OF, type LimitName, type RunLimits } from '#core/run-limits';
import { parseBoolean } from '../yaml/yaml-value.js';
import type { FlagValues } from './flag-values.js';
import { LIMIT_FLAGS } from './limit-flags.js';

/** Fewer would not hold the sandbox, an engine and a provider. */
const MIN_PROCESSES = 8;
const MAX_PROCESSES = 100_000;

/** `GiB` and Kubernetes's `Gi` count in 1024s, `GB` and `G` in 1000s. Null if it is no size. */
function parseSize(text: string): number | null {
  const [, amount, prefix, binary] = /^(\d+(?:\.\d+)?) ?([kmgt])(i?)b?$/i.exec(text) ?? [];
  if (prefix === undefined) return null;
  const unit = (binary ? 1024 : 1000) ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1);
  const bytes = Math.round(Number(amount) * unit);
  return bytes > 0 && Number.isSafeInteger(bytes) ? bytes : null;
}

function readLimit(values: FlagValues, name: LimitName): number {
  const flag = LIMIT_FLAG_OF[name];
  const text = values.text(flag).trim();
  if (text.toLowerCase() === 'none') return Infinity;
  if (name === 'processes') return values.integer(flag, MIN_PROCESSES, MAX_PROCESSES);
  const bytes = parseSize(text);
  if (bytes === null) values.refuse(flag, 'must be a size such as `512MiB` or `8GiB`, or `none`.');
  return bytes ?? Infinity;
}

export function readLimits(values: FlagValues): RunLimits {
  const runsNothing =
    !values.isGiven('role') && parseBoolean(values.text('embedded-workers')) === false;
  for (const { name } of runsNothing ? LIMIT_FLAGS : []) {
    if (values.isGiven(name)) values.warn(name, 'has no effect here. Give it to each worker.');
  }
  return {
    memory: readLimit(values, 'memory'),
    processes: readLimit(values, 'processes'),
    fileSize: readLimit(values, 'fileSize'),
    disk: readLimit(values, 'disk'),
    bundle: readLimit(values, 'bundle'),
    output: readLimit(values, 'output'),
  };
}
