import { readTestPlan } from './test-plans.js';

type Action = 'create' | 'delete' | 'replace';

/** Copies of real changes. In all but the last, they differ in one attribute at most. */
export const LARGE_PLANS = {
  'Every resource renamed': (size: number) =>
    planOf(
      times(size / 2, (n) => [
        table(`old_${n}`, 'delete', `table-${n}`),
        table(`new_${n}`, 'create', `table-${n}`),
      ]),
    ),
  'Identical resources renamed': (size: number) =>
    planOf(
      times(size / 2, (n) => [table(`old[${n}]`, 'delete', ''), table(`new[${n}]`, 'create', '')]),
    ),
  'Deletes and creates, nearly alike but unrelated': (size: number) =>
    planOf(
      times(size / 2, (n) => [
        table(`old_${n}`, 'delete', `old-${n}`),
        table(`new_${n}`, 'create', `new-${n}`),
      ]),
    ),
  'The first item of one list removed': (size: number) =>
    planOf(
      times(size, (n) => [
        table(`list[${n}]`, n < size - 1 ? 'replace' : 'delete', `table-${n}`, `table-${n + 1}`),
      ]),
    ),
  'Copies of the AWS test plan': (size: number) => {
    const copies = (changes) =>
      times(Math.ceil(size / REAL.resource_changes.length), (n) =>
        changes.map((one) => ({
          ...one,
          module_address: `module.m${n}`,
          address: `module.m${n}.${one.address}`,
        })),
      );
    const changes = copies(REAL.resource_changes).slice(0, size);
    return { ...planOf(changes), resource_drift: copies(REAL.resource_drift) };
  },
};

const REAL = readTestPlan('aws-hazards.tofu');
const [DELETED, CREATED] = ['users', 'customers'].map(
  (name) => REAL.resource_changes.find((one) => one['name'] === name)!.change as any,
);

function table(name: string, action: Action, before: string, after = before) {
  const [isDeleted, isCreated] = [action !== 'create', action !== 'delete'];
  return {
    address: `aws_dynamodb_table.${name}`,
    mode: 'managed',
    type: 'aws_dynamodb_table',
    change: {
      ...(isCreated ? CREATED : DELETED),
      actions: action === 'replace' ? ['delete', 'create'] : [action],
      before: isDeleted ? { ...DELETED.before, name: before } : null,
      after: isCreated ? { ...CREATED.after, name: after } : null,
      ...(action === 'replace' && { replace_paths: [['name']] }),
    },
  };
}

function planOf(changes) {
  return { ...REAL, prior_state: undefined, resource_drift: [], resource_changes: changes };
}

function times<Item>(count: number, make: (n: number) => Item[]): Item[] {
  return Array.from({ length: count }, (_, n) => make(n)).flat();
}
