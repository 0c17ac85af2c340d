import { isTree, memberOf } from '#core/json';
import { hasMark, narrow } from './masks.js';
import type { PlanJson, ResourceChangeJson } from './plan-json.js';

/** Every value that a plan marks as sensitive, before and after. */
export function sensitiveValuesOfPlan(plan: PlanJson): string[] {
  const declared = plan.configuration.root_module?.variables ?? {};
  const variables = Object.entries(plan.variables)
    .filter(([name]) => declared[name]?.sensitive)
    .flatMap(([, { value }]) => leavesOf(value));
  const resources = [...plan.resource_changes, ...plan.resource_drift];
  const changes = [...resources.map(({ change }) => change), ...Object.values(plan.output_changes)];
  return [
    ...variables,
    ...changes.flatMap((change) => [
      ...markedLeaves(change.before, change.before_sensitive),
      ...markedLeaves(change.after, change.after_sensitive),
    ]),
    // Data sources that were read during the plan are only here.
    ...sensitiveValuesOfModule(memberOf(memberOf(plan.prior_state, 'values'), 'root_module')),
  ];
}

/** The engines copy `input` to `output` of a `terraform_data`, and drop the mark on the way. */
export function echoesSecret({ type, change }: ResourceChangeJson): boolean {
  const masks = [change.before_sensitive, change.after_sensitive];
  return type === 'terraform_data' && masks.some((mask) => hasMark(narrow(mask, 'input')));
}

export function resourcesThatEchoSecrets(plan: PlanJson): string[] {
  return [...plan.resource_changes, ...plan.resource_drift]
    .filter(echoesSecret)
    .map(({ address }) => address);
}

/** Whether applying may bring sensitive values that the plan does not hold. */
export function hasUnknownSecrets(plan: PlanJson): boolean {
  const resources = plan.resource_changes.map(({ change }) => change);
  return [...resources, ...Object.values(plan.output_changes)].some((change) =>
    marksOverlap(change.after_sensitive, change.after_unknown),
  );
}

/** From a state file, as `state pull` prints it. */
export function sensitiveValuesOfState(state: unknown): string[] {
  const outputs = membersOf(memberOf(state, 'outputs'))
    .filter((output) => memberOf(output, 'sensitive') === true)
    .map((output) => memberOf(output, 'value'));
  const attributes = membersOf(memberOf(state, 'resources'))
    .flatMap((resource) => membersOf(memberOf(resource, 'instances')))
    .flatMap((instance) =>
      membersOf(memberOf(instance, 'sensitive_attributes')).map((path) =>
        membersOf(path).reduce(followStep, memberOf(instance, 'attributes')),
      ),
    );
  return leavesOf([outputs, attributes]);
}

export function leavesOf(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return membersOf(value).flatMap(leavesOf);
}

function sensitiveValuesOfModule(module: unknown): string[] {
  return [
    ...membersOf(memberOf(module, 'resources')).flatMap((resource) =>
      markedLeaves(memberOf(resource, 'values'), memberOf(resource, 'sensitive_values')),
    ),
    ...membersOf(memberOf(module, 'child_modules')).flatMap(sensitiveValuesOfModule),
  ];
}

function markedLeaves(value: unknown, mask: unknown): string[] {
  if (mask === true) return leavesOf(value);
  if (!isTree(mask)) return [];
  return Object.entries(mask).flatMap(([key, inner]) => markedLeaves(memberOf(value, key), inner));
}

function marksOverlap(one: unknown, other: unknown): boolean {
  if (one === true) return hasMark(other);
  return isTree(one) && Object.keys(one).some((key) => marksOverlap(one[key], narrow(other, key)));
}

function followStep(value: unknown, step: unknown): unknown {
  const key = withoutType(memberOf(step, 'value'));
  const isKey = typeof key === 'string' || typeof key === 'number';
  return isKey ? withoutType(memberOf(value, key)) : value;
}

/** A state stores a value of no fixed type as `{value, type}`. */
function withoutType(value: unknown): unknown {
  return isTree(value) && Object.keys(value).join() === 'value,type' ? value['value'] : value;
}

function membersOf(value: unknown): unknown[] {
  return isTree(value) ? Object.values(value) : [];
}
