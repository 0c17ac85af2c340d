/** In the order in which a review lists them. */
export const HAZARD_RULES = [
  'data-loss',
  'destroy',
  'replace',
  'rename',
  'index-shift',
  'name-collision',
  'guard-removed',
  'open-to-world',
  'wider-access',
  'reverts-drift',
  'runs-code',
  'unmanaged',
  'supply-chain',
] as const;

export type HazardRule = (typeof HAZARD_RULES)[number];

/** `accept`: an approver has to name the rule. `block`: the plan cannot be applied. */
export const SEVERITIES = ['off', 'warn', 'accept', 'block'] as const;

export type Severity = (typeof SEVERITIES)[number];

/** What differs from the defaults. */
export type Severities = Partial<Record<HazardRule, Severity>>;

/** What a rule found. Redacted plain text, in which code stands in backticks. */
export interface Finding {
  rule: HazardRule;
  /** Of a resource or a module; or the path of a file. */
  address: string;
  attribute: string | null;
  /** What happens, and why it matters. */
  message: string;
  fix: string;
  /** HCL to paste. */
  snippet: string | null;
}

/** Severity is given when a finding is read, so a changed setting holds for existing plans too. */
export interface Hazard extends Finding {
  severity: Exclude<Severity, 'off'>;
}

/** All that the gate needs of a plan's findings, small however large the plan is. */
export type HazardTally = Partial<Record<HazardRule, { count: number; addresses: string[] }>>;

const ADDRESSES_KEPT = 5;

export function severityOf(rule: HazardRule, severities: Severities): Severity {
  return severities[rule] ?? (rule === 'data-loss' ? 'accept' : 'warn');
}

export function rateFindings(findings: readonly Finding[], severities: Severities): Hazard[] {
  return findings.flatMap((finding) => {
    const severity = severityOf(finding.rule, severities);
    return severity === 'off' ? [] : { ...finding, severity };
  });
}

export function tallyFindings(findings: readonly Finding[]): HazardTally {
  const tally: HazardTally = {};
  for (const rule of HAZARD_RULES) {
    const addresses = [
      ...new Set(findings.filter((one) => one.rule === rule).map(({ address }) => address)),
    ];
    if (addresses.length === 0) continue;
    tally[rule] = { count: addresses.length, addresses: addresses.slice(0, ADDRESSES_KEPT) };
  }
  return tally;
}
