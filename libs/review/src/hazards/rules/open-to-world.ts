import { covers, openingsOf } from '../openings.js';
import type { Found, Rule } from '../rule.js';
import { gainedSettings, gainedWildcards, inGrants, type Transition } from '../transitions.js';
import { listOf, settingOf } from '../wording.js';

const KEEP_PRIVATE = 'Keep it private, and give access to those who need it by name.';

export const openToWorld: Rule = (facts) =>
  inGrants(facts, (one) => [...newIngress(one), ...publicSettings(one), ...publicPolicy(one)]);

function newIngress({ resource, knowledge, before, after }: Transition): Found[] {
  return knowledge.ingress.flatMap((ingress) => {
    const earlier = openingsOf(before, ingress);
    const openings = openingsOf(after, ingress).filter(
      (opening) => !earlier.some((old) => covers(old, opening)),
    );
    const [first] = openings;
    if (!first) return [];
    const traffic = [...new Set(openings.map(({ text }) => text ?? 'some traffic'))];
    const sources = [...new Set(openings.flatMap(({ source }) => source.quoted ?? []))];
    const from = sources.length > 0 ? ` (${listOf(sources)})` : '';
    return {
      address: resource.address,
      attribute: first.source.path,
      message: `It newly lets in ${listOf(traffic)} from the whole internet${from}, so anyone can try what listens there.`,
      fix: 'Allow only the address ranges or groups that need it.',
    };
  });
}

function publicSettings(transition: Transition): Found[] {
  const gained = gainedSettings(transition.knowledge.exposures, transition);
  const [first] = gained;
  if (!first) return [];
  return [
    {
      address: transition.resource.address,
      attribute: first.place.path,
      message: `${listOf(gained.map(({ place }) => settingOf(place)))}, so ${first.effect}.`,
      fix: KEEP_PRIVATE,
    },
  ];
}

function publicPolicy(transition: Transition): Found[] {
  if (!transition.knowledge.hasStoragePolicy) return [];
  const open = gainedWildcards(transition).find(({ part }) => part === 'principal');
  if (!open) return [];
  return [
    {
      address: transition.resource.address,
      attribute: open.policy.path,
      message: 'Its policy newly gives anyone on the internet access to what is stored there.',
      fix: KEEP_PRIVATE,
    },
  ];
}
