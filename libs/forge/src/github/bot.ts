import type { ForgeSettings } from '#config/settings';
import type { Budget } from '../budget.js';
import { fixedToken, GithubClient } from './client.js';
import { GithubApp } from './github-app.js';

/** The bot is an App if one is set up, and otherwise a user with a token. */
export function connectBot(forge: ForgeSettings, timeoutMs: number, budget?: Budget) {
  const { baseUrl, token, app: settings, writeLimits: limits = [] } = forge;
  const app = settings && new GithubApp(baseUrl, settings, timeoutMs);
  const tokens = app ?? fixedToken(token);
  const spending = { budget, limits, perOwner: app !== undefined };
  return { app, tokens, client: new GithubClient(baseUrl, tokens, timeoutMs, spending) };
}
