import { expect, it } from 'vitest';
import { guardsAlike } from './state-guards.js';

const settings = {
  approvals: { count: 1 },
  requireMergeable: true,
  policies: {},
  planRequirements: ['approved'],
};
const guards = (server = {}, effective = {}) => ({
  server: { ...settings, ...server },
  effective: { ...settings, ...server, ...effective },
});

it('lets a state follow under the same rules, or a stricter repository file', () => {
  expect(guardsAlike(guards(), guards())).toBe(true);
  expect(guardsAlike(guards({}, { planRequirements: [], policies: null }), guards())).toBe(true);
});

it.each([
  { credentials: { plan: { env: { ROLE: 'prod' } } } },
  { approvals: { count: 1, teams: ['platform'] } },
  { network: { allow: [] } },
  { hazards: { destroy: 'block' } },
  { applyWhen: 'after_merge' },
])('keeps it from crossing the rule %j, either way', (rule) => {
  expect(guardsAlike(guards(rule), guards())).toBe(false);
  expect(guardsAlike(guards(), guards(rule))).toBe(false);
});

it.each([
  { approvals: { count: 0 } },
  { requireMergeable: false },
  { policies: null },
  { planRequirements: [] },
])("keeps it from a directory for which the repository's file says %j", (laxer) => {
  expect(guardsAlike(guards(), guards({}, laxer))).toBe(false);
});
