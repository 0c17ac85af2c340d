import { randomUUID } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { usesIdentities } from '#config/repos/credentials';
import { termsOf, type IdentityTokens, type IssuedIdentity } from '#core/identity';
import type { Credentials, Phase } from '#core/workflow';
import { SYSTEM } from '../audit/audit-event.js';
import { AuditLog } from '../audit/audit-log.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { planSubject } from '../plans/plan-rules.js';
import type { Plan } from '../plans/plan.entity.js';
import { IdentityGrant } from '../run-tokens/identity-grant.entity.js';
import { claimsOf, subjectProblem, type ClaimFacts } from './claims.js';
import { SigningKeys } from './signing-keys.js';

/** For verifiers whose clocks are behind. */
const VALID_EARLIER_S = 30;

/** The only place where identity tokens are minted. */
@Injectable()
export class IdentityIssuer implements OnModuleInit {
  constructor(
    private readonly keys: SigningKeys,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Making a key takes too long for a claim's transaction. */
  async onModuleInit(): Promise<void> {
    if (usesIdentities(this.runtime.settings.repoConfig)) await this.keys.publish();
  }

  /** Call it in the transaction that takes the lease. Undefined if the run is to have no identity. */
  async issue(
    tx: Transaction,
    facts: ClaimFacts & { plan: Plan },
    credentials: Record<Phase, Credentials>,
  ): Promise<IssuedIdentity | undefined> {
    const { runId, plan, phase } = facts;
    const issuer = this.runtime.settings.identityIssuer;
    if (issuer === null || !(credentials.plan.identities ?? credentials.apply.identities)) {
      return undefined;
    }
    const problem = subjectProblem(plan);
    if (problem !== null) return { problem };
    const terms = termsOf(credentials[phase].identities);
    if (terms.length === 0) return undefined;
    const claims = claimsOf(issuer, facts);
    const grant = { runId, claims, terms, auditSubject: planSubject(plan, runId) };
    await tx.save(IdentityGrant, grant);
    return { tokens: await this.mint(tx, grant, 'ok') };
  }

  /** Null once the run has ended, which revokes its grant. The caller checks the lease. */
  async renew(tx: Transaction, runId: string): Promise<IdentityTokens | null> {
    const grant = await tx.findOneBy(IdentityGrant, { runId });
    return grant && this.mint(tx, grant, 'renewed');
  }

  private async mint(tx: Transaction, grant: IdentityGrant, outcome: string) {
    const iat = Math.floor(this.runtime.now() / 1000);
    const tokens: IdentityTokens = {};
    for (const { kind, audience: aud, ttlMs } of grant.terms) {
      const own = { aud, jti: randomUUID(), exp: iat + Math.ceil(ttlMs / 1000) };
      const payload = { ...grant.claims, ...own, iat, nbf: iat - VALID_EARLIER_S };
      const { token, keyId } = await this.keys.sign(tx, payload);
      tokens[kind] = token;
      await this.audit.record(tx, {
        ...SYSTEM,
        action: 'identity.mint',
        outcome,
        subject: grant.auditSubject,
        details: { kind, sub: grant.claims.sub, ...own, key: keyId },
      });
    }
    return tokens;
  }
}
