import { posix } from 'node:path';
import { UserError } from '#core/errors';
import { UNPRINTABLE } from '#core/project-names';
import type { Autodiscover, AutodiscoverMode } from '../autodiscover.js';
import type { FilePattern } from '../file-pattern.js';
import type { Overridable, OverridableKey } from '../overridable.js';

/** The keys of an entry in `repos.yaml` that bear on the repository's own file. */
export interface RepoFileKeys extends Overridable {
  repoConfigFile?: string;
  allowedOverrides?: OverridableKey[];
  allowedWorkflows?: string[];
  allowCustomWorkflows?: boolean;
  autodiscover?: Autodiscover;
}

/** What the server's flags say of every repository. */
export interface RepoFlags {
  autodiscoverMode: AutodiscoverMode;
  /** Null means the usual Terraform files. */
  autoplanFiles: FilePattern[] | null;
  /** Only projects with such a file follow their modules. Null leaves it to `--autoplan-modules`. */
  moduleUsers: FilePattern[] | null;
  disableLocking: boolean;
  includeUntracked: boolean;
  parallelPlan: boolean;
  restrictFileList: boolean;
}

export const DEFAULT_REPO_FLAGS: RepoFlags = {
  autodiscoverMode: 'auto',
  autoplanFiles: null,
  moduleUsers: null,
  disableLocking: false,
  includeUntracked: false,
  parallelPlan: true,
  restrictFileList: false,
};

/** What a repository's file may set. */
export interface RepoPermissions {
  overrides: readonly OverridableKey[];
  customWorkflows: boolean;
  /** The server's workflows: all that exist, and those that may be chosen. Null allows any name. */
  workflows: { known: string[]; allowed: string[] } | null;
}

/** How the server reads one repository. */
export interface RepoReading {
  /** Null means `planlock.yaml`, else `atlantis.yaml`. */
  configFile: string | null;
  permissions: RepoPermissions;
  autodiscover: Autodiscover;
  flags: RepoFlags;
}

export function parseConfigFilePath(text: string): string {
  const path = posix.normalize(text);
  const leaves = text.startsWith('/') || text.split('/').includes('..');
  if (leaves || path === '.' || path.endsWith('/') || UNPRINTABLE.test(text)) {
    throw new UserError(
      "must be a file's path from the repository's root, without `..` or a leading `/`",
    );
  }
  return path;
}
