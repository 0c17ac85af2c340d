export const GITLAB_FLAGS = [
  { name: 'gitlab-user', description: 'GitLab user name of the bot' },
  { name: 'gitlab-token', description: "the GitLab bot's token" },
  {
    name: 'gitlab-webhook-secret',
    description: "secret token or signing token of GitLab's webhooks",
  },
  { name: 'gitlab-hostname', description: 'host name or URL of GitLab', defaultText: 'gitlab.com' },
  {
    name: 'gitlab-group-allowlist',
    description: 'GitLab groups and their commands, such as acme/ops:apply',
    list: true,
  },
  {
    name: 'gitlab-module-token',
    description: 'read-only GitLab token with which init gets modules',
  },
  { name: 'gitlab-oauth-client-id', description: 'application id for signing in through GitLab' },
  { name: 'gitlab-oauth-client-secret', description: 'its secret' },
] as const;
