/** Where a project may take code from. A list that is absent allows everything. */
export interface SourceRules {
  /** `host/namespace/type`, whose last parts may be `*`. */
  providers?: string[];
  /** Globs over `host/path`. */
  modules?: string[];
}

/** Read-only credentials for private modules and providers, which only `init` gets. */
export interface InitAccess {
  git: { baseUrl: string; username: string; token: string }[];
  registries: { host: string; token: string }[];
}
