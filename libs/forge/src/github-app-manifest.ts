import { messageOf, UserError } from '#core/errors';
import { GithubClient } from './github/client.js';
import { registeredAppReply } from './github/replies.js';

const TIMEOUT_MS = 30_000;

export function appManifest(serverUrl: string, redirectUrl: string) {
  return {
    name: 'Planlock',
    url: serverUrl,
    hook_attributes: { url: `${serverUrl}/events`, active: true },
    redirect_url: redirectUrl,
    callback_urls: [`${serverUrl}/auth/github/callback`],
    public: false,
    default_permissions: {
      actions: 'read',
      administration: 'read',
      checks: 'read',
      contents: 'write',
      issues: 'write',
      members: 'read',
      merge_queues: 'read',
      metadata: 'read',
      pull_requests: 'write',
      statuses: 'write',
    },
    default_events: ['issue_comment', 'merge_group', 'pull_request', 'pull_request_review', 'push'],
  } as const;
}

export function registrationUrl(baseUrl: string, org: string, state: string): string {
  return `${baseUrl}${org && `/organizations/${org}`}/settings/apps/new?state=${state}`;
}

/** The code is all the proof that GitHub asks for, so no error may show it. */
export function convertManifest(baseUrl: string, code: string) {
  return new GithubClient(baseUrl, null, TIMEOUT_MS)
    .call('POST /app-manifests/{code}/conversions', { code }, registeredAppReply)
    .catch((error: unknown) => {
      const remedy = 'If GitHub lists the App, give it a key and a webhook secret in its settings.';
      throw new UserError(`${messageOf(error).replaceAll(code, '[code]')}\n${remedy}`);
    });
}
