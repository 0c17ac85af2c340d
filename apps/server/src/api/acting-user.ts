import type { Origin } from '../audit/audit-event.js';
import type { Principal } from '../auth/principal.js';

/** Who the caller is on a repository's pulls, or why they cannot act there. */
export async function actingUser(
  caller: Principal,
  repoId: string,
  options?: { fresh: boolean },
): Promise<{ user: string } | { whyNot: string }> {
  const user = caller.forgeUser(repoId);
  if (!caller.permissions.includes('act'))
    return { whyNot: 'Your login can only read. Acting on a plan needs the approver role.' };
  if (user === null)
    return { whyNot: "Your login is not mapped to a user of this repository's forge." };
  if ((await caller.accessTo(repoId, options)) === 'write') return { user };
  return { whyNot: 'You need write access to this repository.' };
}

export function originOf(caller: Principal, actor = caller.name): Origin {
  return { actor, source: caller.via === 'token' ? 'api' : 'console' };
}
