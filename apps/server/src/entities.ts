import { WorldCheck } from './applying/world-check.entity.js';
import { Approval, SeenReview } from './approvals/approval.entities.js';
import { AuditIndexRow } from './audit/audit-index.entity.js';
import { AuditCheckpoint, AuditRow } from './audit/audit.entities.js';
import { ForgeAccount } from './budget/forge-account.entity.js';
import { ConsoleAction } from './commands/console-action.entity.js';
import { Account, ApiToken, StoredSession } from './auth/auth.entities.js';
import { HandledComment } from './commands/handled-comment.entity.js';
import { DriftFix } from './drift-fixes/drift-fix.entity.js';
import { DriftCheck, DriftWatch } from './drift/drift.entities.js';
import { FleetNode } from './fleet/node.entity.js';
import { FreezeRecord } from './freeze/freeze.entity.js';
import { HookRun } from './hooks/hook-run.entity.js';
import { SigningKey } from './identity/signing-key.entity.js';
import { InboxEntry } from './inbox/inbox-entry.entity.js';
import { LockWaiter, ProjectLock } from './locks/lock.entities.js';
import { LogChunk } from './logs/log-chunk.entity.js';
import { QueueCheck } from './merge-queue/queue-check.entity.js';
import { OutboxMessage } from './outbox/outbox-message.entity.js';
import { Plan } from './plans/plan.entity.js';
import { PolicyApproval } from './policies/policy-approval.entity.js';
import { ProjectRecord } from './projects/project-record.entity.js';
import { Proposal } from './proposals/proposal.entity.js';
import { PullProject } from './proposals/pull-project.entity.js';
import { PushRecord } from './proposals/push.entity.js';
import { SentStatus } from './reports/sent-status.entity.js';
import { KnownRepository } from './repositories/known-repository.entity.js';
import { IdentityGrant } from './run-tokens/identity-grant.entity.js';
import { RunToken } from './run-tokens/run-token.entity.js';
import { Batch } from './runs/batch.entity.js';
import { Run } from './runs/run.entity.js';
import { StateLock, StateRename, StateVersion } from './state/state.entities.js';
import { DataKey } from './vault/data-key.entity.js';
import { InstallationRecord } from './vault/installation.entity.js';
import { KeyHolder, WrappingKey } from './vault/master-key.entities.js';
import { StoreMarker } from './vault/store-marker.entity.js';

export const ENTITIES = [
  Account,
  ApiToken,
  Approval,
  AuditCheckpoint,
  AuditIndexRow,
  AuditRow,
  Batch,
  ConsoleAction,
  DataKey,
  DriftCheck,
  DriftFix,
  DriftWatch,
  FleetNode,
  ForgeAccount,
  FreezeRecord,
  HandledComment,
  HookRun,
  WorldCheck,
  IdentityGrant,
  InboxEntry,
  InstallationRecord,
  KeyHolder,
  KnownRepository,
  LockWaiter,
  LogChunk,
  OutboxMessage,
  Plan,
  PolicyApproval,
  ProjectLock,
  ProjectRecord,
  Proposal,
  PullProject,
  PushRecord,
  QueueCheck,
  Run,
  RunToken,
  SeenReview,
  SentStatus,
  SigningKey,
  StateLock,
  StateRename,
  StateVersion,
  StoredSession,
  StoreMarker,
  WrappingKey,
];
