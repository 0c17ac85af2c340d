import type { ForgeSettings } from './settings.js';

/** The first part of its repositories' ids: lower case, without a port. */
export function hostOf({ baseUrl }: Pick<ForgeSettings, 'baseUrl'>): string {
  return new URL(baseUrl).hostname;
}

export function forgeOf(forges: ForgeSettings[], repoId: string): ForgeSettings | undefined {
  return forges.find((forge) => repoId.startsWith(`${hostOf(forge)}/`));
}
