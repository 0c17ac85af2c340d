import { posix } from 'node:path';
import type { EngineName } from '#core/workflow';

const TOOL_VERSIONS = '.tool-versions';

/** In one directory, the first wins. */
export const VERSION_FILES: Record<EngineName, string[]> = {
  terraform: ['.terraform-version', TOOL_VERSIONS],
  opentofu: ['.opentofu-version', TOOL_VERSIONS],
};

/** Not `.tool-versions`, which mostly changes for other tools. */
export function isEngineVersionFile(path: string): boolean {
  return Object.values(VERSION_FILES).some(([own]) => own === posix.basename(path));
}

/** Words of tfenv, tenv and asdf that leave the choice to `required_version`. */
const NO_CHOICE = /^(?:latest(?:-allowed|-stable)?|min-required|system)$/;

/**
 * What a version file asks of an engine, as a constraint that may be malformed, or empty if it
 * leaves the choice open. Null if the file does not speak of that engine.
 */
export function readVersionFile(path: string, text: string, engine: EngineName): string | null {
  const lines = text.split('\n').map((line) => line.split('#', 1).join('').trim());
  const words =
    posix.basename(path) === TOOL_VERSIONS
      ? lines.map((line) => line.split(/\s+/)).find(([tool]) => tool === engine)?.[1]
      : lines.find(Boolean);
  if (words === undefined) return null;
  if (NO_CHOICE.test(words)) return '';
  const series = /^(?:latest:\^?)?v?(\d+)\\?\.(\d+)(?:\\?\.)?$/.exec(words);
  return series ? `~> ${series[1]}.${series[2]}.0` : words;
}
