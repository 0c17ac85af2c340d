import { createHmac, randomUUID } from 'node:crypto';
import type { WebhookTarget } from '../forge-rig.js';
import { forward } from '../forward.js';
import type { Pull } from '../github/model.js';
import { mergeRequestHook, noteHook, pushHook } from './json.js';
import type { GitlabSite } from './site.js';

const EVENT_NAMES = {
  push: 'Push',
  tag_push: 'Tag Push',
  note: 'Note',
  merge_request: 'Merge Request',
  pipeline: 'Pipeline',
};

/** Turns what happens on the shared model into GitLab's records and webhooks. */
export class Activity {
  constructor(
    private readonly site: GitlabSite,
    private readonly hook: WebhookTarget,
  ) {}

  follow(event: string, payload: any): Promise<void> {
    const repo = this.site.shared.repos.get(payload.repository.full_name)!;
    const user = payload.sender.login;
    if (event === 'push') {
      const kind = payload.ref.startsWith('refs/tags/') ? 'tag_push' : 'push';
      return this.deliver(
        { ...pushHook(this.site, repo, user, payload), object_kind: kind },
        event,
        payload,
      );
    }
    const pull = repo.pulls[(payload.pull_request ?? payload.issue).number - 1];
    const hook = payload.comment
      ? this.noted(pull, user, payload)
      : this.changed(pull, user, payload.action);
    return this.deliver(hook, event, payload);
  }

  /** The rig's acts wait for events by their shared names, which travel in a header of their own. */
  async deliver(
    hook: any,
    event: string,
    { action, number, ref, after, comment, pull_request: pull }: any = {},
  ) {
    const body = Buffer.from(JSON.stringify(hook));
    const [id, time] = [randomUUID(), String(Math.floor(Date.now() / 1000))];
    const key = Buffer.from(this.hook.secret.replace('whsec_', ''), 'base64');
    const signature = createHmac('sha256', key).update(`${id}.${time}.${body}`).digest('base64');
    const payload = {
      action,
      number,
      ref,
      after,
      comment: comment && { id: comment.id },
      pull_request: pull && { number: pull.number },
      repository: { full_name: hook.project.path_with_namespace },
    };
    const headers = {
      'content-type': 'application/json',
      'x-gitlab-event': `${EVENT_NAMES[hook.object_kind]} Hook`,
      'webhook-id': id,
      'webhook-timestamp': time,
      'webhook-signature': `v1,${signature}`,
      'x-rig-event': JSON.stringify({ event, payload }),
    };
    await forward(this.hook.url, 'POST', headers, body);
  }

  private noted(pull: Pull, user: string, { action, comment: { id } }: any) {
    const { body } = pull.comments.find((comment) => comment.id === id)!;
    if (action === 'created')
      return noteHook(this.site, pull, this.addNote(pull, user, body, false, id), user, 'create');
    const note = this.site.of(pull).notes.find((one) => one.id === id)!;
    Object.assign(note, { body, updatedAt: Math.max(this.site.now(), note.createdAt + 1000) });
    return noteHook(this.site, pull, note, user, 'update');
  }

  private changed(pull: Pull, user: string, action: string) {
    const { versions, stateEvents } = this.site.of(pull);
    const hook = (name: string, oldrev?: string) =>
      mergeRequestHook(this.site, pull, user, name, oldrev);
    const oldrev = versions.at(-1)?.sha;
    const id = this.site.shared.nextId();
    if (['opened', 'reopened', 'synchronize', 'edited'].includes(action))
      versions.push({ id, sha: pull.headSha, at: this.site.now() });
    switch (action) {
      case 'opened':
        return hook('open');
      case 'synchronize': {
        const link = `/${pull.repo.name}/-/merge_requests/${pull.number}/diffs?diff_id=${id}&start_sha=${oldrev}`;
        this.addNote(
          pull,
          user,
          `added 1 commit\n\n<ul><li>${pull.headSha} - Change</li></ul>\n\n[Compare with previous version](${link})`,
        );
        return hook('update', oldrev);
      }
      case 'edited':
        this.addNote(pull, user, `changed target branch from \`another\` to \`${pull.base}\``);
        return hook('update');
      case 'reopened':
        stateEvents.push({ id, state: 'reopened' });
        return hook('reopen');
      case 'closed':
        stateEvents.push({ id, state: pull.state });
        return hook(pull.state === 'merged' ? 'merge' : 'close');
      case 'submitted':
        return hook(this.reviewed(pull));
      default:
        return hook('update');
    }
  }

  private reviewed(pull: Pull): string {
    const { id, author, state } = pull.reviews.at(-1)!;
    const { approvals, reviewerStates } = this.site.of(pull);
    if (state === 'COMMENTED') return 'update';
    const approves = state === 'APPROVED';
    if (approves) approvals.set(author, this.site.now());
    else approvals.delete(author);
    reviewerStates.set(author, approves ? 'approved' : 'requested_changes');
    this.addNote(
      pull,
      author,
      approves ? 'approved this merge request' : 'requested changes',
      true,
      id,
    );
    return approves ? 'approved' : 'update';
  }

  private addNote(
    pull: Pull,
    author: string,
    body: string,
    system = true,
    id = this.site.shared.nextId(),
  ) {
    const createdAt = this.site.now();
    const note = { id, author, body, system, createdAt, updatedAt: createdAt };
    this.site.of(pull).notes.push(note);
    return note;
  }
}
