import type { ForgeSettings } from '#config/settings';
import { fixedToken, GithubClient } from './client.js';
import { GithubApp } from './github-app.js';

/** The bot is an App if one is set up, and otherwise a user with a token. */
export function connectBot({ baseUrl, token, app: settings }: ForgeSettings, timeoutMs: number) {
  const app = settings && new GithubApp(baseUrl, settings, timeoutMs);
  const tokens = app ?? fixedToken(token);
  return { app, tokens, client: new GithubClient(baseUrl, tokens, timeoutMs) };
}
