import { parseFlagArguments, STORAGE_FLAGS } from '#config/flags';
import { loadStorageSettings } from '#config/load-settings';
import { codeOf } from '#core/errors';
import type { StoredData } from '#server/stored-data';

export async function withStoredData(
  argv: string[],
  work: (data: StoredData) => Promise<void>,
): Promise<void> {
  const settings = await loadStorageSettings(parseFlagArguments(argv, STORAGE_FLAGS), process.env);
  // A reader such as `head` may leave before the end.
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') console.error(`Cannot write the output: ${error.message}`);
    process.exit(1);
  });
  const { StoredData } = await import('#server/stored-data');
  await StoredData.use(settings, work);
}
