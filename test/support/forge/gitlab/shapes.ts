// Every reply and webhook of the stand-in passes through one of these. test/forge/gitlab.spec.ts has
// the compiler check json.ts against them, so that it can use no field that gitbeaker does not know.
import type * as api from '@gitbeaker/core';

/** Any of a type's declared fields, and no others. */
type Some<T> = T extends (infer Item)[]
  ? Some<Item>[]
  : T extends object
    ? { [K in keyof T as string extends K ? never : K]?: Some<T[K]> }
    : T;

export type User = Some<api.SimpleUserSchema>;
export type Group = Some<api.GroupSchema>;
export type Member = Some<api.MemberSchema>;
export type Branch = Some<api.BranchSchema>;
export type Commit = Some<api.CommitSchema>;
export type Pipeline = Some<api.PipelineSchema>;
export type Status = Some<api.CommitStatusSchema>;
export type Issue = Some<api.IssueSchema>;
export type Note = Some<api.MergeRequestNoteSchema>;
export type Version = Some<api.MergeRequestDiffVersionsSchema>;
export type Reviewer = Some<api.MergeRequestReviewerSchema>;
export type Award = Some<api.AwardEmojiSchema>;
export type MergeRequest = Some<api.ExpandedMergeRequestSchema>;
export type Token = Some<api.PersonalAccessTokenSchema>;
export type Hook = Some<api.ExpandedHookSchema>;
export type ProtectedBranch = Some<api.ProtectedBranchSchema>;
export type Car = Some<api.MergeTrainSchema>;
export type PushHook = Some<api.WebhookPushEventSchema>;
export type PipelineHook = Some<api.WebhookPipelineEventSchema>;

// What follows adds what GitLab has and gitbeaker's types lack.
export type Project = Some<api.ProjectSchema> & {
  merge_pipelines_enabled?: boolean;
  merge_trains_enabled?: boolean;
};
export type StateEvent = Omit<Some<api.StateEventSchema>, 'state'> & {
  state: 'closed' | 'reopened' | 'merged';
};
export type Approvals = Omit<
  Some<api.MergeRequestLevelMergeRequestApprovalSchema>,
  'approved_by'
> & {
  approved_by: (Some<api.ApprovedByEntity> & { approved_at: string })[];
};
export type MergeRequestHook = Some<api.WebhookMergeRequestEventSchema> & {
  object_attributes: { oldrev?: string };
};
export type NoteHook = Some<api.WebhookMergeRequestNoteEventSchema> & {
  object_attributes: { action: 'create' | 'update' };
};
