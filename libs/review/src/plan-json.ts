import { z } from 'zod';
import { UserError } from '#core/errors';
import { INSTANCE_KEY } from '#core/instance-key';
import { memberOf, parseJson } from '#core/json';

/** A plan that has been through another tool can have null for a key that the engines leave out. */
const orAbsent = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value ?? undefined, schema);
const optionalText = orAbsent(z.string().optional()).optional();

const change = z.looseObject({
  actions: z.array(z.string()),
  before: z.unknown().optional(),
  after: z.unknown().optional(),
  /** These three are `true`, or a tree in the shape of the value with `true` at some leaves. */
  after_unknown: z.unknown().optional(),
  before_sensitive: z.unknown().optional(),
  after_sensitive: z.unknown().optional(),
  importing: z.unknown().optional(),
  replace_paths: z.array(z.array(z.unknown())).nullish(),
});

const resourceChange = z
  .looseObject({
    address: z.string(),
    previous_address: optionalText,
    module_address: optionalText,
    deposed: optionalText,
    action_reason: optionalText,
    mode: optionalText,
    type: optionalText,
    change,
  })
  .transform((resource) => ({ ...resource, type: resource.type ?? typeAt(resource.address) }));

const LAST_KEY = new RegExp(`${INSTANCE_KEY}$`);
const typeAt = (address: string) => /([\w-]+)\.[^.[]+$/.exec(address.replace(LAST_KEY, ''))?.[1];

const declaredVariable = z.looseObject({
  sensitive: z.boolean().optional(),
  /** Only OpenTofu says so. */
  ephemeral: z.boolean().optional(),
});

const planJson = z.object({
  format_version: z.string(),
  errored: z.boolean().default(false),
  variables: orAbsent(
    z.record(z.string(), z.object({ value: z.unknown().optional() })).default({}),
  ),
  resource_changes: orAbsent(z.array(resourceChange).default([])),
  resource_drift: orAbsent(z.array(resourceChange).default([])),
  output_changes: orAbsent(z.record(z.string(), change).default({})),
  /** Since Terraform 1.14. */
  action_invocations: orAbsent(z.array(z.looseObject({ address: z.string() })).default([])),
  prior_state: z.unknown().optional(),
  configuration: orAbsent(
    z
      .looseObject({
        root_module: z
          .looseObject({ variables: z.record(z.string(), declaredVariable).optional() })
          .optional(),
      })
      .default({}),
  ),
});

/** The output of `show -json`. It masks nothing, so it must not leave the worker. */
export type PlanJson = z.infer<typeof planJson>;
export type ResourceChangeJson = z.infer<typeof resourceChange>;
export type ChangeJson = z.infer<typeof change>;

/** Null if `text` is not a plan. The parsers' own errors would quote it, secrets and all. */
export function parsePlanJson(text: string): PlanJson | null {
  return toPlanJson(parseJson(text));
}

/** A minor version only adds to the format. A major one may change the marks on secrets too. */
export function toPlanJson(json: unknown): PlanJson | null {
  const major = Number(/^\d{1,4}(?=\.|$)/.exec(String(memberOf(json, 'format_version')))?.[0]);
  if (major > 1) {
    throw new UserError(
      `This plan's JSON is in format ${major}, and Planlock reads only format 1. Upgrade Planlock, or plan with an older engine.`,
    );
  }
  return planJson.safeParse(json).data ?? null;
}
