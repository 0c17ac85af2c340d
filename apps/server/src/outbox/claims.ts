import { In, IsNull, LessThan, Not } from 'typeorm';
import { UnavailableError } from '#core/errors';
import type { Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { OutboxMessage } from './outbox-message.entity.js';

/** Each claim counts an attempt, so this matches only for as long as that very claim stands. */
export function whileClaimed({ id, attempts }: OutboxMessage) {
  return { id, attempts, claimed: true };
}

/**
 * Throws if the message has been taken over. It also renews this server's claims: on a busy server
 * the pass that does so waits behind all deliveries, and two servers would take each other's work
 * over for ever.
 */
export async function keepClaimed(tx: Transaction, message: OutboxMessage, runtime: Runtime) {
  const claim = await tx.findOne(OutboxMessage, {
    select: { id: true, claimedUntil: true },
    where: whileClaimed(message),
  });
  if (!claim) throw new UnavailableError('Another server has taken this message over.');
  if ((claim.claimedUntil ?? 0) < renewalDueBefore(runtime)) await renewClaims(tx, runtime);
}

function renewalDueBefore(runtime: Runtime): number {
  return runtime.now() + Math.floor(runtime.settings.leaseTimeoutMs * 0.9);
}

async function renewClaims(tx: Transaction, runtime: Runtime): Promise<void> {
  await tx.update(
    OutboxMessage,
    { claimed: true, claimedBy: runtime.nodeId, claimedUntil: LessThan(renewalDueBefore(runtime)) },
    { claimedUntil: runtime.now() + runtime.settings.leaseTimeoutMs },
  );
}

/**
 * Renews this server's claims, and frees those that nobody is working on any more.
 * `judgeSilence` is false while other servers may have been unable to renew theirs.
 */
export async function tendClaims(
  tx: Transaction,
  { held, judgeSilence }: { held: number[]; judgeSilence: boolean },
  runtime: Runtime,
): Promise<void> {
  const now = runtime.now();
  const own = { claimed: true, claimedBy: runtime.nodeId };
  if (held.length > 0) await renewClaims(tx, runtime);
  const abandoned = await tx.find(OutboxMessage, {
    select: { id: true },
    where: [
      { ...own, id: Not(In(held)) },
      ...(judgeSilence ? [{ claimed: true, claimedUntil: LessThan(now) }] : []),
      { claimed: true, claimedUntil: IsNull() },
    ],
  });
  for (const { id } of abandoned) await tx.update(OutboxMessage, id, { claimed: false });
}

/** The first due message of each lane in which none is being delivered. */
export async function claimDue(
  tx: Transaction,
  limit: number,
  runtime: Runtime,
): Promise<OutboxMessage[]> {
  const now = runtime.now();
  const due = await tx
    .createQueryBuilder(OutboxMessage, 'm')
    .where('m.notBefore <= :now', { now })
    .andWhere(
      `NOT EXISTS (SELECT 1 FROM outbox o WHERE o.lane = m.lane
         AND (o.claimed OR (o.stream = m.stream AND o.id < m.id AND NOT o.parked)))`,
    )
    .orderBy('m.id')
    .limit(limit)
    .getMany();
  const firstOfEachLane = due.filter(
    (message, index) => due.findIndex(({ lane }) => lane === message.lane) === index,
  );
  for (const message of firstOfEachLane) {
    message.attempts += 1;
    await tx.update(OutboxMessage, message.id, {
      attempts: message.attempts,
      claimed: true,
      claimedBy: runtime.nodeId,
      claimedUntil: now + runtime.settings.leaseTimeoutMs,
    });
  }
  return firstOfEachLane;
}
