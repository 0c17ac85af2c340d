import { CATALOG, type Catalog, type Program } from './catalog.js';
import { thisHost, type Host } from './host.js';
import { ToolSetup } from './tool-setup.js';

export interface ToolsRequest<Needed extends Program, Wanted extends Program> {
  required: readonly Needed[];
  /** Left out of the result, with the reason reported, where they cannot be had. */
  optional?: readonly Wanted[];
  /** Gets a line for each slow step, and none when everything is there. */
  report: (progress: string) => void;
  host?: Partial<Host>;
  catalog?: Catalog;
}

export type Tools<Needed extends Program, Wanted extends Program> = Record<Needed, string> &
  Partial<Record<Wanted, string>> & {
    /** An unpacked filesystem mirror of `random` and `local`, for both engines. */
    providerMirror: string;
    /** A value for PATH: the caller's own, with whatever was installed in front. */
    path: string;
  };

/**
 * Finds each program on PATH, or else installs it from conda-forge, its makers' release or the
 * system's packages. Rejects with a one-line `UserError` that names the remedy.
 */
export function ensureTools<Needed extends Program, Wanted extends Program = never>(
  request: ToolsRequest<Needed, Wanted>,
): Promise<Tools<Needed, Wanted>>;
export async function ensureTools(
  request: ToolsRequest<Program, Program>,
): Promise<Tools<never, Program>> {
  const host = { ...thisHost(request.report), ...request.host };
  const setup = new ToolSetup(host, request.catalog ?? CATALOG);
  return setup.ensure(request.required, request.optional ?? []);
}
