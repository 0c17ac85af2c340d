import type { BranchConcern, Hook, HookFacts } from '../inspector.js';
import { whenRefused } from './failures.js';

type PlainConcern = Exclude<BranchConcern, { kind: 'unjudged' }>['kind'];

/** For `catch`. The forges answer 404 as well as 403 for what an account may not see. */
export const whenHidden = whenRefused([403, 404], null);

export function concernsOf(holds: Partial<Record<PlainConcern, boolean>>): BranchConcern[] {
  const kinds: PlainConcern[] = [
    'locked',
    'status-from-other-app',
    'bot-cannot-merge',
    'wide-pattern',
    'direct-push',
    'force-push',
    'admins-bypass',
    'skipped-passes',
  ];
  return kinds.filter((kind) => holds[kind]).map((kind) => ({ kind }));
}

/** By place; null where the bot may not list them. */
export function hookFactsOf(places: Record<string, Hook[] | null>): HookFacts {
  return {
    hooks: Object.values(places).flatMap((hooks) => hooks ?? []),
    hidden: Object.keys(places).filter((place) => places[place] === null),
  };
}
