import { expect, it } from 'vitest';
import { groupResources } from './group-resources';

it('groups by action, then by module, in the order given', () => {
  const [a, b, c, d] = [
    { address: 'a', action: 'delete', module: 'module.x' },
    { address: 'b', action: 'create', module: '' },
    { address: 'c', action: 'create', module: 'module.x' },
    { address: 'd', action: 'create', module: 'module.x' },
  ];

  expect(groupResources([a, b, c, d])).toEqual([
    { action: 'delete', modules: [{ module: 'module.x', resources: [a] }] },
    {
      action: 'create',
      modules: [
        { module: '', resources: [b] },
        { module: 'module.x', resources: [c, d] },
      ],
    },
  ]);
});
