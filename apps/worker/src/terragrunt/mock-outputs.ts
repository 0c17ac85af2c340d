import { posix } from 'node:path';
import { isTree, memberOf, parseJson } from '#core/json';
import type { Rendered } from './rendered.js';

/**
 * The directories whose outputs Terragrunt made up, wholly or in part. `outputs` holds what the
 * engine really answered; `repo` and `unit` are absolute.
 */
export function findMocked(
  rendered: Rendered,
  outputs: ReadonlyMap<string, string>,
  { repo, unit }: { repo: string; unit: string },
): string[] {
  const real = new Map(Array.from(outputs, ([dir, json]) => [dir, valuesOf(json)]));
  // Without mocks, Terragrunt stops at a dependency that has no outputs.
  const mocked = [...real].flatMap(([dir, values]) => (isEmpty(values) ? dir : []));
  for (const dependency of Object.values(rendered.dependency ?? {})) {
    const { config_path: path, mock_outputs: mocks } = dependency;
    if (dependency.enabled === false || !path || isEmpty(mocks)) continue;
    const dir = posix.relative(repo, posix.resolve(unit, path.replace(/[^/]*\.hcl(\.json)?$/, '')));
    const values = dependency.skip ? undefined : real.get(dir || '.');
    const strategy =
      dependency.mock_outputs_merge_strategy_with_state ??
      (dependency.mock_outputs_merge_with_state ? 'shallow' : 'no_merge');
    if (!values || (strategy !== 'no_merge' && fillsGap(mocks, values, strategy !== 'shallow')))
      mocked.push(dir || '.');
  }
  return [...new Set(mocked)].toSorted();
}

function valuesOf(json: string): Record<string, unknown> {
  const outputs = parseJson(json);
  const entries = Object.entries(isTree(outputs) ? outputs : {});
  return Object.fromEntries(entries.map(([name, output]) => [name, memberOf(output, 'value')]));
}

function isEmpty(value: unknown): boolean {
  return !isTree(value) || Object.keys(value).length === 0;
}

function fillsGap(mocks: unknown, real: unknown, deep: boolean): boolean {
  if (!isTree(mocks) || !isTree(real) || Array.isArray(mocks)) return false;
  return Object.entries(mocks).some(
    ([key, mock]) =>
      !Object.hasOwn(real, key) || (deep && fillsGap(mock, memberOf(real, key), true)),
  );
}
