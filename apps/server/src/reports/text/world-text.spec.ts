import { expect, it } from 'vitest';
import { judgeWorld } from '#core/gate/world';
import { worldText } from './world-text.js';

function refusalWhen(differing) {
  const resources = Array.from({ length: differing }, (_, index) => ({ address: `a.n${index}` }));
  const verdict = judgeWorld(
    { fingerprint: 'approved', changes: { resources: [], outputs: [] } },
    { fingerprint: 'fresh', changes: { resources, outputs: [] } },
  );
  return worldText(verdict, '');
}

it('says how many more objects differ than it names', () => {
  expect(refusalWhen(10)).toContain('`a.n9`, so something has changed');
  expect(refusalWhen(25)).toContain('`, 15 more, so something has changed');
});
