import { describe, expect, it } from 'vitest';
import type { DriftCause, DriftFinding } from '#core/drift';
import { offersFor } from './fix-offers.js';

const found = (cause: DriftCause, address: string, pull: number | null = null): DriftFinding => ({
  address,
  cause,
  pull,
  gone: false,
  action: 'update',
  follows: null,
  attributes: [],
  attributesOmitted: 0,
});

describe('the fixes for a check', () => {
  it('says that recording a change by hand does not keep it', () => {
    expect(offersFor([found('outside', 'a.b')], 'main')).toEqual([
      { kind: 'revert', warnings: [] },
      { kind: 'record', warnings: [expect.stringMatching(/`a\.b`, so the next apply undoes/)] },
    ]);
  });

  it('warns that a revert also applies what was merged, and undoes open pulls', () => {
    const findings = [
      found('outside', 'a.b'),
      found('unapplied', 'c.d'),
      found('open-pull', 'e.f', 12),
    ];

    expect(offersFor(findings, 'main')[0]?.warnings).toEqual([
      'It applies changes that were merged into `main` but never applied, to `c.d`.',
      'It undoes what #12 has applied to `e.f`, unless that pull request is merged into `main` first.',
    ]);
  });

  it('offers only to record what an apply would leave, and nothing for an open pull', () => {
    expect(offersFor([found('unrecorded', 'a.b')], 'main')).toEqual([
      { kind: 'record', warnings: [] },
    ]);
    expect(offersFor([found('open-pull', 'a.b', 12)], 'main')).toEqual([]);
  });
});
