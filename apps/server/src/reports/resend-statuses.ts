import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import type { Outbox } from '../outbox/outbox.js';
import { SentStatus } from './sent-status.entity.js';

export async function resendStatuses(tx: Transaction, outbox: Outbox, pull: PullAddress) {
  const { affected } = await tx.update(
    SentStatus,
    { proposalId: proposalIdOf(pull) },
    { digest: null },
  );
  if (affected) await outbox.refreshStatuses(tx, pull);
}
