import type { GateFacts } from '#core/gate/gate';

/** For asking the gate what it would say to someone who has seen everything. */
export const WHAT_IF: GateFacts['request'] = {
  actorCanWrite: true,
  commentId: Number.MAX_SAFE_INTEGER,
  alreadyQueued: false,
  othersNotReady: [],
};
