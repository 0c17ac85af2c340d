import { isDeepStrictEqual } from 'node:util';
import type { DriftAttribute, DriftFinding } from '#core/drift';
import type { AttributeChange, PlanReview, ResourceChange } from '#core/plan-review';
import { groupBy } from '../hazards/group-by.js';

/** A plan of an open pull, whose apply may have written. */
export interface AppliedPlan {
  pull: number;
  review: Pick<PlanReview, 'resources' | 'outputs'>;
}

type Change = Pick<ResourceChange, 'address' | 'action' | 'attributes'> & { pull: number };

/**
 * To the default branch, what an open pull has applied looks like something to undo. This gives such
 * findings, or those of their attributes that the pull set, to the pull.
 */
export function explainByPulls(findings: DriftFinding[], plans: AppliedPlan[]): DriftFinding[] {
  const changes = groupBy(plans.flatMap(changesOf), ({ address }) => address);
  const explained = findings.flatMap((finding) =>
    finding.cause === 'unapplied' && finding.follows === null
      ? split(finding, changes.get(finding.address) ?? [])
      : finding,
  );
  // Later entries win, so a resource that is partly unapplied explains none of its followers.
  const pulls = new Map(
    explained.filter(({ cause }) => cause !== 'unrecorded').map((one) => [one.address, one.pull]),
  );
  return explained.map((finding) => {
    const pull = finding.cause === 'unapplied' && pulls.get(finding.follows ?? '');
    return pull ? { ...finding, cause: 'open-pull', pull } : finding;
  });
}

function changesOf({ pull, review }: AppliedPlan): Change[] {
  const resources = review.resources.flatMap(({ address, action, attributes, note }): Change[] => {
    const [, from] = /^Moved from (.+?)\.(?: [A-Z].*)?$/.exec(note ?? '') ?? [];
    const own = { pull, address, action, attributes };
    if (!from) return [own];
    return [
      own,
      { pull, address, action: 'move', attributes: [] },
      { pull, address: from, action: 'forget', attributes: [] },
    ];
  });
  const outputs = review.outputs.map((change): Change => {
    const attributes = [{ ...change, path: 'value' }];
    return { pull, address: `output.${change.path}`, action: 'update', attributes };
  });
  return [...resources, ...outputs];
}

function split(finding: DriftFinding, changes: Change[]): DriftFinding[] {
  const blame = (pull: number | null): DriftFinding =>
    pull === null ? finding : { ...finding, cause: 'open-pull', pull };
  if (finding.attributes.length === 0) {
    const undone = changes.find(({ action }) =>
      finding.action === 'create'
        ? ['delete', 'forget'].includes(action)
        : finding.action === 'delete' && ['create', 'import', 'move'].includes(action),
    );
    return [blame(undone?.pull ?? null)];
  }
  const owners = finding.attributes.map(
    (attribute) =>
      changes.find(({ attributes }) => attributes.some((one) => set(one, attribute)))?.pull ?? null,
  );
  const pulls = [...new Set(owners)].toSorted((a, b) => (b ?? 0) - (a ?? 0));
  return pulls.map((pull) => ({
    ...blame(pull),
    attributes: finding.attributes.filter((_, index) => owners[index] === pull),
    attributesOmitted: pull === pulls.at(-1) ? finding.attributesOmitted : 0,
  }));
}

/** Whether the state has what the pull planned, as far as redacted values can tell. */
function set({ path, after }: AttributeChange, attribute: DriftAttribute): boolean {
  if (path !== attribute.path)
    return isInside(path, attribute.path) || isInside(attribute.path, path);
  return after.kind === 'unknown' || isDeepStrictEqual(after, attribute.recorded);
}

function isInside(path: string, outer: string): boolean {
  return path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);
}
