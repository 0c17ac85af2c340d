import { parseFlagArguments, STORAGE_FLAGS } from '#config/flags';
import { loadStorageSettings } from '#config/load-settings';
import type { StoredData } from '#server/stored-data';

export async function withStoredData(
  argv: string[],
  work: (data: StoredData) => Promise<void>,
): Promise<void> {
  const settings = await loadStorageSettings(parseFlagArguments(argv, STORAGE_FLAGS), process.env);
  const { StoredData } = await import('#server/stored-data');
  await StoredData.use(settings, work);
}
