import { off } from './switches.js';

export const HTTP_FLAGS = [
  { name: 'ssl-cert-file', description: 'PEM certificate chain with which to serve HTTPS' },
  { name: 'ssl-key-file', description: 'its private key' },
  off('disable-global-apply-lock', 'let nobody freeze applies'),
  { name: 'stats-namespace', description: 'first part of metric names', defaultText: 'planlock' },
  { name: 'metrics-secret', description: 'bearer token that may read the metrics and no more' },
  {
    name: 'gh-team-allowlist',
    description: 'GitHub teams and the commands that they may give, such as dev:plan,ops:*',
    list: true,
  },
  { name: 'gitea-team-allowlist', description: 'the same for Gitea and Forgejo', list: true },
  { name: 'webhooks', description: 'whom to tell of applies, as YAML or JSON', yaml: true },
  {
    name: 'webhook-http-headers',
    description: 'headers for HTTP webhooks, as a JSON object',
    yaml: true,
  },
  {
    name: 'webhook-signing-secret',
    description: 'whsec_ secrets with which HTTP webhooks are signed',
    list: true,
  },
  { name: 'slack-token', description: 'bot token for Slack webhooks' },
  {
    name: 'slack-api-url',
    description: "address of Slack's Web API",
    defaultText: 'https://slack.com/api',
  },
] as const;
