/**
 * What the rules know of one provider. Types are written without `prefix`. A path such as `a.b`
 * goes through every item of the lists on its way.
 */
export interface Cloud {
  prefix: string;
  /** Types, by what is lost with them. */
  holders: Record<string, string[]>;
  /** With one of these, a destroy leaves the data in place. */
  keptBy: Scoped<Test>[];
  /** Types, by the paths (with spaces between) whose values together are unique within `scope`. */
  uniqueNames: Record<string, string[]>;
  /** The same for names that are unique everywhere. */
  globalNames: Record<string, string[]>;
  scope: string[];
  /** A guard is removed when the attribute loses one of these values... */
  guards: Setting[];
  /** ...or gains one of these... */
  overrides: Setting[];
  /** ...or when one of these resources is destroyed. */
  guardResources: GuardResource[];
  ingress: Ingress[];
  /** Values that make something public. */
  exposures: Setting[];
  /** Values that allow everything, or allow everyone. */
  wildcards: Setting[];
  /** Whom or what a rule or grant is for. Where one of these gains a value, it is news again. */
  targets: Scoped<{ path: string }>[];
  /** Where IAM policies stand as JSON text. */
  policies: Scoped<{ path: string }>[];
  /** Types whose policy makes stored data public if it allows any principal. */
  storagePolicies: string[];
}

/** Without `types`, an entry holds for every type of the provider that has its attribute. */
export type Scoped<Entry> = Entry & { types?: string[]; except?: string[] };

export interface Test {
  path: string;
  is: (string | boolean)[];
}

export type Setting = Scoped<
  Test & {
    /** Completes a sentence of the rule. */
    effect: string;
    /** The value is the provider's default, so only a change to it is news. */
    isDefault?: true;
  }
>;

export interface GuardResource {
  types: string[];
  effect: string;
  /** Holds the id of what is guarded. */
  subject: string;
  when?: Test;
}

export interface Ingress {
  types: string[];
  /** The path of the rules; empty if the resource is one rule. The other paths start there. */
  rules: string;
  sources: string[];
  unless?: Test[];
  /** Without it, a rule opens whatever the resource serves. */
  traffic?: Traffic;
}

export type Traffic = {
  /** Where a rule lists several protocols. */
  blocks?: string;
  /** No such block means all traffic, not none. */
  orAll?: true;
  protocol: string;
} & ({ from: string; to: string } | { ranges: string[] });

/** The same in every cloud. */
export const LOST = {
  database: 'the data in the database',
  table: 'every item in the table',
  cache: 'the data in the cache',
  index: 'the indexed documents',
  bucket: 'every object in it',
  disk: 'the files on it',
  queue: 'the messages that wait in it',
  key: 'the key, and with it whatever the key encrypted',
  secret: 'the secrets stored in it',
  backup: 'the backups in it',
  repository: 'everything published to it',
  logs: 'the logs in it',
  users: 'its users and their passwords',
  container: 'everything inside it, with its data',
};

export const EFFECT = {
  deletable: 'nothing stops its deletion any more',
  unversioned: 'overwritten and deleted objects can no longer be restored',
  unrecoverable: 'it can no longer be restored to an earlier time',
  forced: 'a destroy now succeeds even while it holds data',
  readable: 'anyone on the internet can read it',
  unblocked: 'nothing keeps its contents from being made public',
  reachable: 'it can be reached from the internet',
  everything: 'allows every action',
  everyone: 'lets everyone in',
};

export const NOTHING: Omit<Cloud, 'prefix'> = {
  holders: {},
  keptBy: [],
  uniqueNames: {},
  globalNames: {},
  scope: [],
  guards: [],
  overrides: [],
  guardResources: [],
  ingress: [],
  exposures: [],
  wildcards: [],
  targets: [],
  policies: [],
  storagePolicies: [],
};

/** Keeps the tables short enough to read. */
export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
