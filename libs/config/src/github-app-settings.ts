export interface GithubAppSettings {
  /** The App's id, or its client id. */
  id: string;
  /** An RSA private key, as PEM. */
  key: string;
  /** Null until GitHub has named it. */
  slug: string | null;
  /** Null allows every installation. */
  installationId: number | null;
  /** Names of the repositories that `init` may read besides the pull's own. Null: it gets no token. */
  moduleRepos: string[] | 'all' | null;
}
