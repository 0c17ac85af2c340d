export interface ProviderSources {
  /** As the run sees it. With `cached` absent it is the only source. */
  mirror: string | null;
  /** The addresses to look for in the mirror, and those of them to look for nowhere else. */
  cached?: { all: string[]; exclusive: string[] };
  /** Patterns. Absent if every provider is allowed. */
  allowed?: string[];
}

/** To the engines an empty `include` means everything. */
const NO_PROVIDER = 'planlock.invalid/none/none';

function method(name: string, settings: Record<string, string | string[] | undefined>): string {
  const lines = Object.entries(settings).flatMap(([key, value]) =>
    value === undefined ? [] : `    ${key} = ${JSON.stringify(value)}\n`,
  );
  return `  ${name} {\n${lines.join('')}  }\n`;
}

function methods({ mirror, cached, allowed }: ProviderSources): string {
  const include = allowed?.length === 0 ? [NO_PROVIDER] : allowed;
  if (mirror !== null && !cached) return method('filesystem_mirror', { path: mirror, include });
  const direct = method('direct', { include, exclude: cached?.exclusive });
  if (mirror === null || !cached?.all.length) return direct;
  return method('filesystem_mirror', { path: mirror, include: cached.all }) + direct;
}

/** Always names the source: left to itself, an engine takes providers from the checkout too. */
export function cliConfig(sources: ProviderSources): string {
  return `disable_checkpoint = true\nprovider_installation {\n${methods(sources)}}\n`;
}

/** The engine takes these providers, by address, from those directories without hashing them. */
export function overridesConfig(dirs: ReadonlyMap<string, string>): string {
  const settings = Object.fromEntries([...dirs].map(([address, dir]) => [`"${address}"`, dir]));
  return `disable_checkpoint = true\nprovider_installation {\n${method('dev_overrides', settings)}}\n`;
}
