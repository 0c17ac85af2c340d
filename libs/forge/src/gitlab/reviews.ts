import { z } from 'zod';
import { sameUser } from '#core/same-user';
import { withStanding, type Verdict } from '../common/review-standing.js';
import type { PullRef, Review } from '../forge.js';
import { memberAccess } from './access.js';
import type { GitlabClient } from './client.js';
import { getApprovals, listNotes, listVersions } from './reads.js';
import {
  reviewerReply,
  type ApprovalsReply,
  type NoteReply,
  type ReviewerReply,
  type VersionReply,
} from './replies.js';

const APPROVED = 'approved this merge request';
const REQUESTED_CHANGES = 'requested changes';
/** How long before its note an approval may have been given, where GitLab does not say when. */
const ASSUMED_LAG_MS = 10_000;

export interface ReviewFacts {
  /** Oldest first, as are the versions. */
  notes: NoteReply[];
  versions: VersionReply[];
  approvals: ApprovalsReply['approved_by'];
  reviewers: ReviewerReply[];
  writerIds: number[];
  botUser: string;
}

const isVerdict = ({ system, body }: NoteReply) =>
  system && [APPROVED, REQUESTED_CHANGES].includes(body);

export async function listReviews(client: GitlabClient, pull: PullRef, botUser: string) {
  const notes = await listNotes(client, pull);
  const authorIds = [...new Set(notes.filter(isVerdict).map(({ author }) => author.id))];
  if (authorIds.length === 0) return [];
  const [versions, { approved_by: approvals }, reviewers, access] = await Promise.all([
    listVersions(client, pull),
    getApprovals(client, pull),
    client.call('reviewers', z.array(reviewerReply), (api) =>
      api.mergeRequests.showReviewers(pull.repo, pull.number),
    ),
    Promise.all(authorIds.map((id) => memberAccess(client, pull.repo, id))),
  ]);
  const writerIds = authorIds.filter((_id, index) => access[index] === 'write');
  return toReviews({ notes, versions, approvals, reviewers, writerIds, botUser });
}

/** An approval has no id and no commit. Its system note gives the one, and the versions the other. */
export function toReviews(facts: ReviewFacts): Review[] {
  return withStanding(
    facts.notes.filter(isVerdict).map((note) => ({
      id: note.id,
      author: note.author.username,
      byWriter: facts.writerIds.includes(note.author.id),
      ...(note.body === APPROVED ? approvalOf(note, facts) : requestOf(note, facts)),
    })),
  );
}

type Reading = Pick<Verdict, 'verdict' | 'commitSha' | 'dismissed'>;

function approvalOf(
  note: NoteReply,
  { approvals, notes, versions, botUser }: ReviewFacts,
): Reading {
  const current = approvals.find(({ user }) => user.id === note.author.id);
  const givenAt = current?.approved_at ?? note.created_at - ASSUMED_LAG_MS;
  // The note is written in the background. An approval must not reach a head or a plan that came
  // between the click and the note.
  const isOvertaken = [
    ...versions,
    ...notes.filter(({ author }) => sameUser(author.username, botUser)),
  ].some(({ created_at }) => created_at >= givenAt && created_at <= note.created_at);
  return {
    verdict: 'approved',
    commitSha: isOvertaken ? null : headAt(note.created_at, versions),
    // An approval newer than the note is another one, whose own note is still to come.
    dismissed: !current || givenAt > note.created_at,
  };
}

function requestOf(note: NoteReply, { reviewers, versions }: ReviewFacts): Reading {
  const state = reviewers.find(({ user }) => user.id === note.author.id)?.state;
  return {
    verdict: 'changes-requested',
    commitSha: headAt(note.created_at, versions),
    dismissed: state !== 'requested_changes',
  };
}

function headAt(time: number, versions: VersionReply[]): string | null {
  return versions.findLast(({ created_at }) => created_at <= time)?.head_commit_sha ?? null;
}
