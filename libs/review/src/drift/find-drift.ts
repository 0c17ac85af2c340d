import type { DriftAttribute, DriftFinding } from '#core/drift';
import { memberOf } from '#core/json';
import type { ChangeGraph, PlanReview } from '#core/plan-review';
import { actionOf } from '../changes.js';
import { blockOf } from '../configuration.js';
import { doesOnly } from '../hazards/actions.js';
import { groupBy } from '../hazards/group-by.js';
import type { PlanJson, ResourceChangeJson } from '../plan-json.js';
import type { Redactor } from '../redactor.js';
import { ROOM } from '../review-resources.js';
import { showDifference } from '../show-difference.js';
import { Mirrors } from './mirrors.js';
import { sharesOf, type Share } from './resource-drift.js';
import type { ThreeWay } from './three-ways.js';

const MOST_ATTRIBUTES = 50;
const SHORTEST_VALUE = 100;

/** `cause` is null for what every fresh checkout lacks. */
type Found = Omit<Share, 'cause'> &
  Pick<DriftFinding, 'address' | 'action' | 'follows'> & { cause: Share['cause'] | null };

/**
 * Why a plan of a merged commit differs from the world, by resource and attribute. `review` is of the
 * same plan, and `checkout` is the repository's path as the engine saw it.
 */
export function findDrift(
  plan: PlanJson,
  review: Pick<PlanReview, 'graph' | 'outputs'>,
  redactor: Redactor,
  checkout: string,
): DriftFinding[] {
  const [drifts, changes] = [byObject(plan.resource_drift), byObject(plan.resource_changes)];
  const mirrors = new Mirrors([...changes.values()]);
  const found = [...new Map([...drifts, ...changes])].flatMap(([key, { address }]): Found[] => {
    const [drift, planned] = [drifts.get(key), changes.get(key)];
    const own = {
      address: redactor.redact(address),
      action: planned ? actionOf(planned) : null,
      follows: null,
    };
    if (drift && wasInCheckout(drift, checkout)) return [{ ...own, cause: null, places: [] }];
    return sharesOf(drift, planned, mirrors).map((share) => ({ ...own, ...share }));
  });
  const share = ROOM.allResources / 3 / found.reduce((sum, one) => sum + one.places.length, 1);
  const maxLength = Math.max(SHORTEST_VALUE, Math.min(ROOM.value, Math.floor(share)));
  const resources = traceFollowers(found, review.graph).flatMap(
    ({ address, cause, gone = false, action, follows, places }): DriftFinding[] => {
      if (cause === null) return [];
      const attributes = places
        .slice(0, MOST_ATTRIBUTES)
        .map((place) => show(place, redactor, maxLength));
      const attributesOmitted = places.length - attributes.length;
      return [{ address, cause, gone, action, follows, pull: null, attributes, attributesOmitted }];
    },
  );
  return [...resources, ...outputFindings(review, found.length > 0)];
}

function byObject(resources: ResourceChangeJson[]): Map<string, ResourceChangeJson> {
  const managed = resources.filter(({ mode = 'managed' }) => mode === 'managed');
  return new Map(managed.map((one) => [`${one.address} ${one.deposed ?? ''}`, one]));
}

/** Each run starts from a fresh checkout, which never has the files that the last apply wrote. */
function wasInCheckout(drift: ResourceChangeJson, checkout: string): boolean {
  const filename = memberOf(drift.change.before, 'filename');
  if (!drift.type?.startsWith('local_') || typeof filename !== 'string') return false;
  const isInside = !filename.startsWith('/') || filename.startsWith(`${checkout}/`);
  return isInside && doesOnly(drift, 'delete');
}

/** A resource that only waits for another's new value has that one's cause. */
function traceFollowers(found: Found[], graph: ChangeGraph | undefined): Found[] {
  const roots = groupBy(
    found.filter(({ mayFollow, cause }) => !mayFollow && cause !== 'unrecorded'),
    ({ address }) => blockOf(address),
  );
  const edges = groupBy(graph?.edges ?? [], ({ from }) => from);
  const rootOf = (block: string) => {
    const reached = new Set([block]);
    for (const from of reached) for (const { to } of edges.get(from) ?? []) reached.add(to);
    reached.delete(block);
    const causes = [...reached].flatMap((one) => roots.get(one) ?? []);
    return causes.find(({ cause }) => cause !== null) ?? causes[0];
  };
  const known = new Map<string, Found | undefined>();
  return found.map((one) => {
    if (!one.mayFollow) return one;
    const block = blockOf(one.address);
    if (!known.has(block)) known.set(block, rootOf(block));
    const root = known.get(block);
    return root ? { ...one, cause: root.cause, follows: root.address } : one;
  });
}

/** Beside a resource that differs, an output's new value may only be an echo of it. */
function outputFindings({ outputs }: Pick<PlanReview, 'outputs'>, mayEcho: boolean) {
  return outputs.flatMap(({ path, before, after }): DriftFinding[] => {
    const action =
      before.kind === 'absent' ? 'create' : after.kind === 'absent' ? 'delete' : 'update';
    if (action === 'update' && mayEcho) return [];
    return [
      {
        address: `output.${path}`,
        cause: 'unapplied',
        gone: false,
        action,
        follows: null,
        pull: null,
        attributes: [{ path: 'value', recorded: before, actual: before, configured: after }],
        attributesOmitted: 0,
      },
    ];
  });
}

function show(place: ThreeWay, redactor: Redactor, maxLength: number): DriftAttribute {
  const between = (before: unknown, after: unknown, unknown: unknown) =>
    showDifference({ ...place, before, after, unknown, forcing: false }, redactor, maxLength);
  const { path, before: recorded, after: actual } = between(place.recorded, place.actual, false);
  return { path, recorded, actual, configured: between(null, place.planned, place.unknown).after };
}
