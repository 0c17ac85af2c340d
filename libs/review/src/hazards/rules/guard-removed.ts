import { memberOf } from '#core/json';
import { does, doesOnly } from '../actions.js';
import { knowledgeOf } from '../clouds/knowledge.js';
import { Place } from '../place.js';
import type { Facts, Found, Rule } from '../rule.js';
import { gainedSettings, inTransitions, type Transition } from '../transitions.js';
import { code, settingOf } from '../wording.js';

const FIX = 'Keep the guard, unless you are about to destroy the resource on purpose.';

export const guardRemoved: Rule = (facts) => [
  ...inTransitions(facts, (one) => (one.isNew ? [] : [...lostGuards(one), ...overrides(one)])),
  ...destroyedGuards(facts),
  ...(facts.source?.unprotected ?? []).map(({ address, stillDeclared }) => ({
    address,
    attribute: 'lifecycle.prevent_destroy',
    message: stillDeclared
      ? '`prevent_destroy` is taken away, so this and later plans may destroy it.'
      : 'Its block is removed, and `prevent_destroy` with it, so the engine no longer refuses to destroy it.',
    fix: FIX,
  })),
];

function lostGuards({ resource, knowledge, before, after }: Transition): Found[] {
  return knowledge.guards.flatMap((guard) => {
    const [had] = before.passing(guard);
    if (!had || after.passes(guard)) return [];
    const places = after.all(guard.path);
    if (places.some(({ isUnknown }) => isUnknown)) return [];
    const [now] = places;
    const what = now?.quoted ? settingOf(now) : `${code(guard.path)} is turned off`;
    return {
      address: resource.address,
      attribute: had.path,
      message: `${what}, so ${guard.effect}.`,
      fix: FIX,
    };
  });
}

function overrides(transition: Transition): Found[] {
  return gainedSettings(transition.knowledge.overrides, transition).map(({ place, effect }) => ({
    address: transition.resource.address,
    attribute: place.path,
    message: `${settingOf(place)}, so ${effect}.`,
    fix: FIX,
  }));
}

function destroyedGuards({ changes, renames }: Facts): Found[] {
  const destroyed = changes.filter((one) => does(one, 'delete') && !knowledgeOf(one).asGuard);
  const goneIds = new Set(destroyed.map(({ change }) => memberOf(change.before, 'id')));
  return changes.flatMap((resource) => {
    const guard = knowledgeOf(resource).asGuard;
    if (!guard || !doesOnly(resource, 'delete') || renames.newOf.has(resource)) return [];
    if (resource.deposed !== undefined) return [];
    const before = Place.before(resource);
    const subject = before.at(guard.subject);
    if (goneIds.has(subject.value) || (guard.when && !before.passes(guard.when))) return [];
    return {
      address: resource.address,
      attribute: guard.subject,
      message: `This guard is destroyed while ${subject.quoted ?? 'what it guards'} stays, so ${guard.effect}.`,
      fix: FIX,
    };
  });
}
