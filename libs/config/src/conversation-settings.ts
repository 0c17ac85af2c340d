import type { MergeMethod } from '#core/command';

/** What the bot says and does on a pull, beside plans and applies. */
export interface ConversationSettings {
  automerge: boolean;
  automergeMethod: MergeMethod | null;
  /** The label that turns each off on a pull. */
  stopLabels: Record<'automerge' | 'autoplan' | 'unlock', string | null>;
  reaction: string | null;
  /** The `--vcs-status-name` of other servers. */
  ignoredStatusNames: string[];
  foldOutdatedPlans: boolean;
  hideUnchangedPlans: boolean;
  silence: { forks: boolean; noProjects: boolean; emptyStatuses: boolean };
}

/** Forges ignore case in labels. */
export function hasLabel({ labels }: { labels: string[] }, label: string | null): boolean {
  return labels.some((name) => name.toLowerCase() === label?.toLowerCase());
}
