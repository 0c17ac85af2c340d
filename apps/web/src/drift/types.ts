import type { components } from '../api/schema';

type Schemas = components['schemas'];

export type DriftCheck = Schemas['DriftCheck'];
export type DriftFinding = Schemas['DriftFinding'];
export type DriftFix = Schemas['DriftFix'];
export type DriftProject = Schemas['DriftProject'];
