import type { RigPull, User } from '../forge/index.js';
import { eventually } from './eventually.js';

async function describe(pull: RigPull): Promise<string> {
  const statuses = JSON.stringify(await pull.statuses(), null, 1);
  return `Statuses: ${statuses}\nComments:\n${(await pull.botComments()).join('\n\n=====\n\n')}`;
}

/** Reading a pull makes Gitea run git, so look again only once the bot has written and paused. */
function whenBotWrote<T>(pull: RigPull, probe: () => Promise<T>): () => Promise<T | null> {
  let probedAt = -1;
  let lastSeen = pull.repo.botWrites();
  return async () => {
    const writes = pull.repo.botWrites();
    const paused = writes === lastSeen;
    lastSeen = writes;
    if (!paused || writes === probedAt) return null;
    probedAt = writes;
    return probe();
  };
}

/** The bot's first comment, from its `since`th on, that matches. */
export function botSays(pull: RigPull, pattern: RegExp, since = 0): Promise<string> {
  return eventually(
    whenBotWrote(pull, async () =>
      (await pull.botComments()).slice(since).find((body) => pattern.test(body)),
    ),
    async () => `No comment matched ${pattern}. ${await describe(pull)}`,
  );
}

/** Waits for a status on the current head, and returns its description. */
export async function statusBecomes(
  pull: RigPull,
  context: string,
  state: string,
  description = /./,
): Promise<string> {
  const status = await eventually(
    whenBotWrote(pull, async () => {
      const seen = (await pull.statuses())[context];
      return seen?.state === state && description.test(seen.description) ? seen : null;
    }),
    async () => `${context} did not become ${state} ${description}. ${await describe(pull)}`,
  );
  return status.description;
}

/** Does something, and returns the bot's first matching comment after it. */
export async function replyTo(
  pull: RigPull,
  act: () => Promise<unknown>,
  pattern = /./,
): Promise<string> {
  const since = (await pull.botComments()).length;
  await act();
  return botSays(pull, pattern, since);
}

/** Comments, and returns the bot's next comment. */
export function ask(pull: RigPull, command: string, user?: User): Promise<string> {
  return replyTo(pull, () => pull.comment(command, user));
}

/** Waits for the pull's first plan to be published, and returns its comment. */
export function planned(pull: RigPull): Promise<string> {
  return published(pull, botSays(pull, PLAN_COMMENT));
}

/** Does something that leads to a new plan, waits until that is published, and returns its comment. */
export function replanned(pull: RigPull, act: () => Promise<unknown>): Promise<string> {
  return published(pull, replyTo(pull, act, PLAN_COMMENT));
}

/** Has bob approve the published plan, then applies it and returns the reply. */
export async function approveAndApply(pull: RigPull, command = 'atlantis apply'): Promise<string> {
  await pull.approve('bob');
  return ask(pull, command);
}

const PLAN_COMMENT = /^## (Plan|Preview) for/;

/** A review counts only once the status has left "in progress". */
async function published(pull: RigPull, comment: Promise<string>): Promise<string> {
  const body = await comment;
  await eventually(
    whenBotWrote(pull, async () => {
      const status = (await pull.statuses())['atlantis/plan'];
      return status && !status.description.includes('in progress');
    }),
    async () => `The plan was not published. ${await describe(pull)}`,
  );
  return body;
}
