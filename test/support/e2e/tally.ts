import type { RigPull } from '../forge/index.js';
import { replyTo } from './conversation.js';
import type { PlanlockProcess } from './planlock-process.js';

const HELP = /^\| Comment \| What it does \|/;

/**
 * The first line of each comment by the bot, once it has dealt with all that it has heard of:
 * the reply to `help` comes after that.
 */
export async function headlines(pull: RigPull): Promise<string[]> {
  await replyTo(pull, () => pull.comment('atlantis help'), HELP);
  const comments = await pull.botComments();
  return comments.filter((body) => !HELP.test(body)).map((body) => body.replace(/\n.*/s, ''));
}

export function planHeadline(headSha: string, projects = '1 project'): string {
  return `## Plan for ${projects} at \`${headSha.slice(0, 10)}\``;
}

/** The pull's audit events whose action matches, each as `action outcome`. */
export async function audited(
  server: PlanlockProcess,
  pull: RigPull,
  actions: RegExp,
): Promise<string[]> {
  return (await server.auditEvents(pull.repo.id))
    .filter(({ action, subject }) => subject.pull === pull.number && actions.test(action))
    .map(({ action, outcome }) => `${action} ${outcome}`);
}
