export type RepoAccess = 'none' | 'read' | 'write';

export interface ForgeIdentity {
  /** Stays the same when the user is renamed. */
  id: number;
  login: string;
}

export interface OAuthServer {
  /** Names the forge in the paths of sign-in. */
  id: string;
  label: string;
  issuer: string;
  authorizationUrl: string;
  tokenUrl: string;
  /** None of them allows a write. */
  scopes: string[];
}

/**
 * The people on one forge. Methods fail as those of `Forge` do; a `TokenRejectedError` is about
 * the token that was passed, if the method was passed one.
 */
export interface ForgeUsers {
  readonly host: string;
  readonly oauth: OAuthServer;
  identify(token: string): Promise<ForgeIdentity>;
  /** What the owner of an OAuth token may do. Null where such a token cannot tell. */
  ownAccess(repo: string, token: string): Promise<RepoAccess | null>;
  /** As much as the bot can prove, which may be less than the user has. */
  provenAccess(repo: string, login: string): Promise<RepoAccess>;
}
