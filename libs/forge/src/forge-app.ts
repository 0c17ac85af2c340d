/** What a forge can do when Planlock is installed on it as an app. Fails as `Forge` does. */
export interface ForgeApp {
  /** A new token that can only read code, for one plan's `init`. Null unless that is turned on. */
  issueModuleToken(repo: string): Promise<string | null>;
  /** Asks again for some of the webhooks that have failed since then, and says for how many. */
  redeliverMissed(since: number, signal?: AbortSignal): Promise<number>;
}
