import type { components, operations } from './schema';

type Schemas = components['schemas'];

export type Reply<O extends keyof operations> = operations[O]['responses'][200]['content'] extends {
  'application/json': infer Body;
}
  ? Body
  : never;

export type Action = Schemas['Action'];
export type AttributeChange = Schemas['AttributeChange'];
export type AuditEvent = Schemas['AuditEvent'];
export type AwaitedValue = Schemas['AwaitedValue'];
export type Counts = Schemas['Counts'];
export type Gate = Schemas['Gate'];
export type Graph = Schemas['Graph'];
export type Hazard = Schemas['Hazard'];
export type HazardCount = Schemas['HazardCount'];
export type InboxItem = Schemas['InboxItem'];
export type Lock = Schemas['Lock'];
export type FleetNode = Schemas['Node'];
export type Plan = Schemas['Plan'];
export type PlanSummary = Schemas['PlanSummary'];
export type PolicyResult = Schemas['PolicyResult'];
export type Project = Schemas['Project'];
export type ProjectRef = Schemas['ProjectRef'];
export type Pull = Schemas['Pull'];
export type PullRef = Schemas['PullRef'];
export type ResourceChange = Schemas['ResourceChange'];
export type Run = Schemas['Run'];
export type Session = Schemas['Session'];
export type Token = Schemas['Token'];
export type Value = Schemas['Value'];

export type Acceptance = Gate['toAccept'][number];
export type ApplyOutcome = NonNullable<Run['outcome']>;
export type ChangeAction = ResourceChange['action'];
export type Permission = NonNullable<Session['user']>['permissions'][number];
