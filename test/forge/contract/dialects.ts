import { createHmac } from 'node:crypto';

/** Where the forges truly differ. */
export const GITHUB_LIKE = {
  hasNestedGroups: false,
  pullPath: 'pull',
  repositoryKeys: { repository: 'repository', name: 'full_name', url: 'html_url' },
  sign(secret: string, text: string, _headers): object {
    const hex = createHmac('sha256', secret).update(text).digest('hex');
    return { 'x-gitea-signature': hex, 'x-hub-signature-256': `sha256=${hex}` };
  },
};

export const GITLAB: typeof GITHUB_LIKE = {
  hasNestedGroups: true,
  pullPath: '-/merge_requests',
  repositoryKeys: { repository: 'project', name: 'path_with_namespace', url: 'web_url' },
  sign(secret, text, headers) {
    const hmac = createHmac('sha256', Buffer.from(secret.slice('whsec_'.length), 'base64'));
    hmac.update([headers['webhook-id'], headers['webhook-timestamp'], text].join('.'));
    return { 'webhook-signature': `v1,${hmac.digest('base64')}` };
  },
};
