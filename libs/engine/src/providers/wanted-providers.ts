import { joinConstraints } from '#config/version-constraint';
import { DEFAULT_REGISTRY } from '#core/engine-releases';
import type { EngineName } from '#core/workflow';
import type { LockedProvider } from './lock-file.js';

export interface ProviderFacts {
  engine: EngineName;
  required: { address: string; constraint: string }[];
  /** `required` is all that the configuration will ask for. */
  isComplete: boolean;
  locked: Map<string, LockedProvider>;
  /** `init -upgrade` passes over the locked versions. */
  upgrades: boolean;
}

export interface WantedProvider {
  address: string;
  constraint: string;
  /** If set, this is the version that `init` will take. */
  locked: LockedProvider | null;
  /** `init` is sure to take the version that this leads to. */
  isCertain: boolean;
}

/** What `init` is expected to install. */
export function wantedProviders(facts: ProviderFacts): WantedProvider[] {
  const { engine, required, isComplete, locked, upgrades } = facts;
  const { terraform, opentofu } = DEFAULT_REGISTRY;
  const otherRegistry = engine === 'opentofu' ? terraform : opentofu;
  const perhaps = [...locked.keys()].filter((one) => !one.startsWith(`${otherRegistry}/`));
  const addresses = new Set([
    ...required.map((one) => one.address),
    ...(isComplete ? [] : perhaps),
  ]);
  return [...addresses].flatMap((address): WantedProvider[] => {
    const entry = upgrades ? null : (locked.get(address) ?? null);
    // OpenTofu carries Terraform's entries over to its own registry, in ways that vary by release.
    const twin = address.replace(`${opentofu}/`, `${terraform}/`);
    if (!entry && !upgrades && locked.has(twin)) return [];
    const own = required.filter((one) => one.address === address);
    const constraint = joinConstraints(own.map((one) => one.constraint));
    return [{ address, constraint, locked: entry, isCertain: entry !== null || isComplete }];
  });
}
