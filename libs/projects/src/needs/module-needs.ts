import { DEFAULT_REGISTRY } from '#core/engine-releases';
import type { EngineName } from '#core/workflow';
import { inLoadOrder, isOverride } from '../engine-files.js';
import type { FileNeeds } from './file-needs.js';

export interface ModuleNeeds {
  requiredVersions: string[];
  /** `address` is `host/namespace/type`. One provider may appear several times. */
  providers: { address: string; constraint: string }[];
  modules: FileNeeds['modules'];
  isReadable: boolean;
}

function addressOf(source: string, engine: EngineName): string {
  const parts = source.toLowerCase().split('/');
  return [...[DEFAULT_REGISTRY[engine], 'hashicorp'].slice(0, 3 - parts.length), ...parts].join(
    '/',
  );
}

/** `files` are those of one directory, by path. */
export function moduleNeeds(files: Map<string, FileNeeds>, engine: EngineName): ModuleNeeds {
  const paths = inLoadOrder([...files.keys()], engine);
  const read = (chosen: string[]) => chosen.flatMap((path) => files.get(path) ?? []);
  const primary = read(paths.filter((path) => !isOverride(path)));
  const overrides = read(paths.filter(isOverride));
  const all = [...primary, ...overrides];
  const declared = new Map(all.flatMap((file) => file.providers).map((one) => [one.name, one]));
  const providers = [...declared.values(), ...all.flatMap((file) => file.uses)]
    .map(({ name, version }) => ({ source: declared.get(name)?.source ?? name, version }))
    .filter(({ source }) => source !== 'terraform' && !source.startsWith('terraform.io/builtin/'));
  return {
    requiredVersions:
      overrides.findLast((file) => file.requiredVersions.length > 0)?.requiredVersions ??
      primary.flatMap((file) => file.requiredVersions),
    providers: providers.map(({ source, version }) => ({
      address: addressOf(source, engine),
      constraint: version,
    })),
    modules: all.flatMap((file) => file.modules),
    isReadable: all.every((file) => file.isReadable),
  };
}
