import type { ProjectSettings } from '#config/settings';
import { canonicalJson } from '#core/digest';

/** A directory's settings from the server's config alone, and with the repository's file. */
export interface Guards {
  server: ProjectSettings;
  effective: ProjectSettings;
}

/**
 * Whether a managed state may follow a rename. The new directory's plans read it before anyone has
 * approved, and its approvers accept the move, so a pull must not get to choose laxer rules. The
 * server's have to be equal: until the merge, both names write the one state.
 */
export function guardsAlike(from: Guards, to: Guards): boolean {
  const [before, after] = [from.effective, to.effective];
  return (
    rulesOf(from.server) === rulesOf(to.server) &&
    after.approvals.count >= before.approvals.count &&
    (after.requireMergeable || !before.requireMergeable) &&
    (after.policies !== null || before.policies === null) &&
    before.planRequirements.every((one) => after.planRequirements.includes(one))
  );
}

/** All of it, so that a key that is added to `rules` counts too. Policies do not go by directory. */
function rulesOf(settings: ProjectSettings): string {
  return canonicalJson({ ...settings, policies: null });
}
