import { groupBy } from '../group-by.js';
import type { Part, Wildcard } from '../iam-policy.js';
import type { Found, Rule } from '../rule.js';
import { gainedSettings, gainedWildcards, inGrants, type Transition } from '../transitions.js';
import { code, listOf, settingOf } from '../wording.js';

const WORDS: Record<Part, { all: string; except: string }> = {
  action: { all: 'every action (`*`)', except: 'every action but a few (`NotAction`)' },
  resource: {
    all: 'actions on every resource (`*`)',
    except: 'actions on every resource but a few (`NotResource`)',
  },
  principal: { all: 'anyone as principal (`*`)', except: 'anyone but a few (`NotPrincipal`)' },
};

export const widerAccess: Rule = (facts) =>
  inGrants(facts, (one) => [...inPolicies(one), ...inSettings(one)]);

function inPolicies(transition: Transition): Found[] {
  const byPolicy = groupBy(gainedWildcards(transition), ({ policy }) => policy.path);
  return [...byPolicy].map(([attribute, wildcards]) => {
    const parts = [...new Set(wildcards.map(({ part }) => `${part}s`))];
    return {
      address: transition.resource.address,
      attribute,
      message: `The policy newly allows ${listOf([...new Set(wildcards.map(describe))])}, which also covers whatever is added later.`,
      fix: `Name the ${listOf(parts)} that are needed.`,
    };
  });
}

function describe({ policy, part, form, action }: Wildcard): string {
  if (policy.isSensitive) return `a wildcard as ${part}`;
  return form === 'service'
    ? `every action of a service (${code(action ?? '')})`
    : WORDS[part][form];
}

function inSettings(transition: Transition): Found[] {
  return gainedSettings(transition.knowledge.wildcards, transition).map(({ place, effect }) => ({
    address: transition.resource.address,
    attribute: place.path,
    message: `${settingOf(place)}, which ${effect}.`,
    fix: 'Grant only what is needed, and only to those who need it.',
  }));
}
