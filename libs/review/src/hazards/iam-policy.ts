import { entriesOf, isTree, memberOf } from '#core/json';
import { openJson } from './canonical.js';
import type { Place } from './place.js';

export type Part = 'action' | 'resource' | 'principal';

/** A pattern, or everything but some patterns (`NotAction` and the like). */
type Target = string | { except: string[] };

interface Statement extends Record<Part, Target[]> {
  /** The keys that it tests, such as `aws:sourcearn`. */
  conditions: string[];
  /** Whether a condition says who may call, as opposed to how. */
  namesCaller: boolean;
}

export interface Wildcard {
  policy: Place;
  part: Part;
  /** Whether it is written with `NotAction` or the like, as `*`, or as `service:*`. */
  form: 'except' | 'all' | 'service';
  action: string | null;
}

const CALLER_KEY =
  /^aws:(?:source(?:arn|account|owner|vpce?|ip|org)|vpcsourceip|principal(?:arn|account|org|servicename)|user(?:id|name))|^kms:calleraccount|^s3:dataaccesspoint(?:account|arn)/;
const ANYONE = new Set<unknown>(['*', '0.0.0.0/0', '::/0']);
/** Stands for the part that a kind of policy does not have. */
const IMPLIED = '';

/** The wildcards through which `after` allows something that `before` did not. */
export function newWildcards(before: Place[], after: Place[]): Wildcard[] {
  const unchanged = new Set(before.map(({ value }) => value));
  const changed = after.filter(({ value }) => value && !unchanged.has(value));
  const earlier = changed.length > 0 ? before.flatMap(allowsOf) : [];
  return changed.flatMap((policy) =>
    allowsOf(policy).flatMap((statement) =>
      wildcardsIn(statement, earlier).map((found) => ({ policy, ...found })),
    ),
  );
}

function wildcardsIn(statement: Statement, earlier: Statement[]): Omit<Wildcard, 'policy'>[] {
  // In a policy on a resource, `*` is that resource, and `service:*` is all that it has.
  const isOnResource = !statement.principal.includes(IMPLIED);
  const formOf = (part: Part, target: Target): Wildcard['form'] | null => {
    if (part === 'resource' && isOnResource) return null;
    if (part === 'principal' && statement.namesCaller) return null;
    if (typeof target !== 'string') return 'except';
    if (target === '*') return 'all';
    return part === 'action' && !isOnResource && target.endsWith(':*') ? 'service' : null;
  };
  const asStrict = earlier.filter(
    (old) =>
      old.conditions.every((condition) => statement.conditions.includes(condition)) &&
      (!old.namesCaller || statement.namesCaller),
  );
  const isNew = (part: Part, target: Target) => {
    const { action, resource, principal }: Statement = { ...statement, [part]: [target] };
    return action.some((one) => {
      const forAction = allowing(asStrict, 'action', one);
      return resource.some((other) => {
        const forBoth = allowing(forAction, 'resource', other);
        return principal.some((who) => allowing(forBoth, 'principal', who).length === 0);
      });
    });
  };
  return (['action', 'resource', 'principal'] as const).flatMap((part) =>
    statement[part].flatMap((target) => {
      const form = formOf(part, target);
      if (form === null || !isNew(part, target)) return [];
      return {
        part,
        form,
        action: form === 'service' && typeof target === 'string' ? target : null,
      };
    }),
  );
}

function allowing(statements: Statement[], part: Part, target: Target): Statement[] {
  return statements.filter((statement) => statement[part].some((old) => includes(old, target)));
}

function includes(old: Target, target: Target): boolean {
  if (typeof old === 'string') return typeof target === 'string' ? fits(old, target) : old === '*';
  return old.except.every((excluded) =>
    typeof target === 'string'
      ? !fits(excluded, target) && !fits(target, excluded)
      : target.except.some((still) => fits(still, excluded)),
  );
}

function fits(pattern: string, text: string): boolean {
  return pattern.endsWith('*') ? text.startsWith(pattern.slice(0, -1)) : pattern === text;
}

function allowsOf({ value }: Place): Statement[] {
  return listOf(memberOf(openJson(value), 'Statement'))
    .filter((statement) => memberOf(statement, 'Effect') === 'Allow')
    .map((statement) => {
      const conditions = entriesOf(memberOf(statement, 'Condition')).flatMap(([operator, tests]) =>
        entriesOf(tests).map(([key, values]) => ({ operator, key: key.toLowerCase(), values })),
      );
      return {
        action: targetsOf(statement, 'Action'),
        resource: targetsOf(statement, 'Resource'),
        principal: targetsOf(statement, 'Principal'),
        conditions: conditions.map(({ key }) => key),
        namesCaller: conditions.some(
          ({ operator, key, values }) =>
            CALLER_KEY.test(key) &&
            // These are also true for a caller who has no such key.
            !/Not|IfExists|Null|ForAllValues/.test(operator) &&
            !listOf(values).some((one) => ANYONE.has(one)),
        ),
      };
    });
}

function targetsOf(statement: unknown, name: string): Target[] {
  const patternsOf = (value: unknown): string[] => {
    if (isTree(value)) return Object.values(value).flatMap(patternsOf);
    if (typeof value !== 'string') return [];
    return name === 'Action' ? [value.toLowerCase().replace(/^\*:\*$/, '*')] : [value];
  };
  const [given, excluded] = [memberOf(statement, name), memberOf(statement, `Not${name}`)];
  if (excluded !== undefined) return [{ except: patternsOf(excluded) }];
  return given === undefined ? [IMPLIED] : patternsOf(given);
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}
