import { memberOf } from '#core/json';
import type { AttributeChange, ResourceChange } from '#core/plan-review';
import { noteOf } from './change-note.js';
import { actionOf } from './changes.js';
import { differencesOf, type Difference } from './differences.js';
import { openDocument } from './json-documents.js';
import { hasMark } from './masks.js';
import type { ResourceChangeJson } from './plan-json.js';
import type { Redactor } from './redactor.js';
import { showDifference } from './show-difference.js';

/** In characters of JSON. */
export const ROOM = { value: 4000, resource: 64_000, allResources: 8_000_000 };

/**
 * Every resource is listed. Half of the room for attributes is shared evenly; the rest goes first
 * to resources that exist already, as they have something to lose.
 */
export function reviewResources(
  resources: ResourceChangeJson[],
  redactor: Redactor,
): ResourceChange[] {
  const share = ROOM.allResources / 2 / resources.length;
  let spare = ROOM.allResources / 2;
  const isNew = (resource: ResourceChangeJson) => Number(actionOf(resource) === 'create');
  const byNeed = [...resources.entries()].toSorted(([, a], [, b]) => isNew(a) - isNew(b));
  const reviewed = Array.from<ResourceChange>({ length: resources.length });
  for (const [index, resource] of byNeed) {
    const action = actionOf(resource) ?? 'unknown';
    // A forgotten resource has no `after`, but keeps all its attributes.
    const differences = (action === 'forget' ? [] : differencesOf(resource)).flatMap((difference) =>
      openDocument(difference, redactor),
    );
    const { attributes, size } = fit(differences, Math.min(ROOM.resource, share + spare), redactor);
    spare += share - size;
    const note = noteOf(resource);
    reviewed[index] = {
      address: redactor.redact(resource.address),
      module: redactor.redact(resource.module_address ?? ''),
      action,
      note: note && redactor.redact(note),
      attributes,
      attributesOmitted: differences.length - attributes.length,
      ...(action === 'update' &&
        note === null &&
        areDefaultTags(differences, resource) && { onlyDefaultTags: true }),
    };
  }
  return reviewed;
}

/** When a default tag gets a new value, the AWS provider reads the old one as the resource's own. */
function areDefaultTags(differences: Difference[], { change }: ResourceChangeJson): boolean {
  const allTags = memberOf(change.after, 'tags_all');
  const isDefault = ({ path: [name, key], after, unknown }: Difference) =>
    name === 'tags_all' ||
    (name === 'tags' &&
      key !== undefined &&
      after === undefined &&
      !hasMark(unknown) &&
      memberOf(allTags, key) !== undefined);
  return differences.some(({ path }) => path[0] === 'tags_all') && differences.every(isDefault);
}

function fit(differences: Difference[], room: number, redactor: Redactor) {
  const attributes: AttributeChange[] = [];
  let size = 0;
  for (const difference of differences) {
    const shown = showDifference(difference, redactor, Math.min(ROOM.value, Math.floor(room / 4)));
    const needed = JSON.stringify(shown).length;
    if (size + needed > room) break;
    attributes.push(shown);
    size += needed;
  }
  return { attributes, size };
}
