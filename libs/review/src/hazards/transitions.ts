import type { ResourceChangeJson } from '../plan-json.js';
import { writes } from './actions.js';
import type { Setting } from './clouds/cloud.js';
import { knowledgeOf, type Knowledge } from './clouds/knowledge.js';
import { newWildcards, type Wildcard } from './iam-policy.js';
import { Place } from './place.js';
import type { Facts, Found } from './rule.js';
import { code, listOf, sentences } from './wording.js';

export interface Transition {
  resource: ResourceChangeJson;
  knowledge: Knowledge;
  /** A renamed resource is compared with its old self, so that what it had is not news. */
  before: Place;
  after: Place;
  isNew: boolean;
}

/** Collects what `inspect` finds in each resource that is created, updated or replaced. */
export function inTransitions(
  { changes, renames }: Facts,
  inspect: (transition: Transition) => Found[],
): Found[] {
  return changes.flatMap((resource) => {
    if (!writes(resource)) return [];
    const earlier = renames.oldOf.get(resource);
    const before = Place.before(earlier ?? resource);
    const after = Place.after(resource, earlier);
    const knowledge = knowledgeOf(resource);
    return inspect({ resource, knowledge, before, after, isNew: !before.value });
  });
}

/**
 * The same for rules about access. An old rule or grant that now holds for someone or something
 * else is inspected once more, as if it were new.
 */
export function inGrants(facts: Facts, inspect: (transition: Transition) => Found[]): Found[] {
  return inTransitions(facts, (transition) => {
    const found = inspect(transition);
    const targets = newTargetsOf(transition);
    if (found.length > 0 || targets.length === 0) return found;
    return inspect({ ...transition, before: Place.NOWHERE }).flatMap((one) => {
      // One more member beside `allUsers` gives `allUsers` nothing.
      const others = targets.filter((path) => path !== one.attribute?.replaceAll(/\[\d+\]/g, ''));
      const why = `This comes of the change to ${listOf(others.map(code))}.`;
      return others.length === 0 ? [] : { ...one, message: sentences(one.message, why) };
    });
  });
}

function newTargetsOf({ knowledge, before, after, isNew }: Transition): string[] {
  return (isNew ? [] : knowledge.targets).filter((path) => {
    const had = new Set(before.all(path).map(({ value }) => value));
    return after.all(path).some(({ value }) => value && !had.has(value));
  });
}

/** For each setting, the first place that gains one of its values. */
export function gainedSettings(
  settings: Setting[],
  { before, after }: Transition,
): { place: Place; effect: string }[] {
  return settings.flatMap((setting) => {
    const has = after.passing(setting);
    if (has.length === 0) return [];
    const wasSet = before
      .all(setting.path)
      .some(({ value }) => value !== undefined && value !== null);
    if (setting.isDefault && !wasSet) return [];
    const had = new Set(before.passing(setting).map(({ value }) => value));
    const place = has.find(({ value }) => !had.has(value));
    return place ? { place, effect: setting.effect } : [];
  });
}

export function gainedWildcards({ knowledge, before, after }: Transition): Wildcard[] {
  const policiesOf = (side: Place) => knowledge.policies.flatMap((path) => side.all(path));
  return newWildcards(policiesOf(before), policiesOf(after));
}
