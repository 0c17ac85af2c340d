import { isAbsolute, resolve } from 'node:path';
import { digestOf } from '#core/digest';
import { memberOf, parseJson } from '#core/json';
import { DEFAULT_WORKSPACE } from '#core/project';
import type { StateLocation } from '#core/run-gateway';
import { isWithin } from '#sandbox/paths';
import { locatorsOf, type Backend } from './backend-locators.js';

/** The file in `TF_DATA_DIR` where `init` records the backend that it resolved. */
export const BACKEND_RECORD_FILE = 'terraform.tfstate';

export interface StateFacts {
  backend: Backend;
  env: Record<string, string>;
  workspace: string;
  /** Tells the project from all others, for a state that has no address of its own. */
  owner: string;
  managedAddress: string | null;
  /** The host directory that is wiped; null in a sandbox, where nothing written lasts. */
  wipedDir: string | null;
}

export function parseBackendRecord(text: string): Backend | null {
  const backend = memberOf(parseJson(text), 'backend');
  const type = memberOf(backend, 'type');
  if (typeof type !== 'string' || !/^\w{1,32}$/.test(type) || type === 'managed') return null;
  return { type, config: memberOf(backend, 'config') };
}

export function locateState(facts: StateFacts): Omit<StateLocation, 'lineage'> {
  const { backend, workspace, owner } = facts;
  const at = (type: string, place: unknown, throwAway = false) => ({
    backend: type,
    locationDigest: digestOf({ type, place, workspace }),
    throwAway,
  });
  // Not by its address, which changes with the server's port.
  if (isManaged(facts)) return at('managed', owner);
  if (backend.type === 'inmem') return at('inmem', owner, true);
  if (backend.type === 'local') {
    const path = lastingLocalPath(facts);
    return at('local', path ?? owner, path === null);
  }
  const locators = locatorsOf(backend, facts.env);
  return at(backend.type, Object.keys(locators).length > 0 ? locators : owner);
}

function isManaged({ backend, env, managedAddress }: StateFacts): boolean {
  const address = memberOf(backend.config, 'address') ?? env['TF_HTTP_ADDRESS'];
  return backend.type === 'http' && managedAddress !== null && address === managedAddress;
}

function lastingLocalPath({ backend, workspace, wipedDir }: StateFacts): string | null {
  const path = memberOf(backend.config, workspace === DEFAULT_WORKSPACE ? 'path' : 'workspace_dir');
  if (wipedDir === null || typeof path !== 'string' || !isAbsolute(path)) return null;
  return isWithin(wipedDir, resolve(path)) ? null : resolve(path);
}
