import { describe, expect, it } from 'vitest';
import { findHazardBlockers } from './hazards.js';

const found = { count: 7, addresses: ['aws_db_instance.main'] };
const plan = { counts: { destroy: 1 }, hazards: { 'data-loss': found, destroy: found } };

describe('a plan with hazards', () => {
  it('needs only its data loss accepted by default', () => {
    expect(findHazardBlockers(plan, {}, [])).toEqual([
      { kind: 'hazard-not-accepted', rule: 'data-loss', ...found },
    ]);
    expect(findHazardBlockers(plan, {}, ['data-loss'])).toEqual([]);
  });

  it('needs each rule accepted by its own name', () => {
    expect(findHazardBlockers(plan, { destroy: 'accept' }, ['data-loss', 'state-moved'])).toEqual([
      { kind: 'hazard-not-accepted', rule: 'destroy', ...found },
    ]);
  });

  it('stays blocked whatever is accepted', () => {
    expect(findHazardBlockers(plan, { destroy: 'block' }, ['data-loss', 'destroy'])).toEqual([
      { kind: 'hazard-blocked', rule: 'destroy', ...found },
    ]);
  });

  it.each(['warn', 'off'])('passes under %s, and under rules that found nothing', (severity) => {
    const severities = { 'data-loss': severity, 'open-to-world': 'block' };
    expect(findHazardBlockers(plan, severities, [])).toEqual([]);
  });
});

describe('a plan from before hazards were looked for', () => {
  it.each([
    [0, {}, []],
    [1, {}, [{ kind: 'not-reviewed' }]],
    [0, { 'open-to-world': 'block' }, [{ kind: 'not-reviewed' }]],
    [1, { 'data-loss': 'warn' }, []],
  ])('with %i destroys under %j gives %j', (destroy, severities, blockers) => {
    const old = { counts: { destroy }, hazards: null };
    expect(findHazardBlockers(old, severities, ['data-loss'])).toEqual(blockers);
  });
});
