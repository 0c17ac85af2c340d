import type { ServerSettings } from '#config/settings';
import { toUrlId } from './url-ids.js';

/** Undefined without `--atlantis-url`, as the server then does not know its own address. */
export type LinkTo = (
  page: 'pulls' | 'plans' | 'runs' | 'hooks' | 'drift/projects',
  id: string,
) => string | undefined;

export function consoleLinks({ publicUrl }: Pick<ServerSettings, 'publicUrl'>): LinkTo {
  return (page, id) =>
    publicUrl === null ? undefined : `${publicUrl}/${page}/${page === 'pulls' ? toUrlId(id) : id}`;
}
