import 'reflect-metadata';
import { expect, it } from 'vitest';
import { isLatestState } from './state-exits.js';

const elsewhere = { locationDigest: 'bucket', lineage: 'one', stateVersion: 4 };
const movedIn = (projectVersion) => ({ writer: { kind: 'move-in', projectVersion } });

it.each([
  ['was last applied to it', {}, { ...elsewhere, locationDigest: 'managed' }, true],
  ['failed to push it', {}, { ...elsewhere, lineage: null }, true],
  ['has not been applied since it was moved in', movedIn(4), elsewhere, true],
  ['has been applied elsewhere since it was moved in', movedIn(2), elsewhere, false],
  ['has left it', {}, elsewhere, false],
])('decides whether to carry a managed state if the project %s', (_, version, applied, is) => {
  expect(isLatestState(version, 'managed', applied)).toBe(is);
});
