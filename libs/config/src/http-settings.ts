interface Filter {
  test(text: string): boolean;
}

export type Destination =
  | { kind: 'http'; url: string; headers: [string, string][]; signingKeys: Buffer[] }
  | { kind: 'slack'; channel: string; token: string; apiUrl: string };

export interface OutgoingWebhook {
  event: 'apply' | 'drift' | 'unapplied';
  workspace?: Filter;
  /** Over the base branch. */
  branch?: Filter;
  to: Destination;
}

/** Either may be `*`. Both are in lower case. */
export interface TeamGrant {
  team: string;
  command: string;
}

export interface HttpSettings {
  /** Absolute paths. Null means plain HTTP. */
  tls: { certFile: string; keyFile: string } | null;
  /** Whether admins may freeze applies. */
  globalApplyLock: boolean;
  /** What the name of each metric starts with, before an underscore. */
  metricsPrefix: string;
  metricsSecret: string | null;
  outgoingWebhooks: OutgoingWebhook[];
  /** By forge host. A forge without an entry lets every writer give every command. */
  teamAllowlists: Map<string, TeamGrant[]>;
}
