import { constants } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '#core/errors';
import { LocalPlanlock } from './local-planlock.js';
import { setScene } from './scene.js';
import { Session } from './session.js';
import { playStory } from './story.js';
import { ensureTools } from './tools/ensure-tools.js';
import { offerTour } from './tour.js';

const LOG_LINES_SHOWN = 20;

export async function runDemo({ auto }: { auto: boolean }): Promise<void> {
  const tools = await ensureTools({
    required: ['gitea', 'tofu'],
    optional: ['bwrap'],
    report: (progress) => console.log(progress),
  });
  const session = await Session.open();
  const planlock = new LocalPlanlock(join(session.dir, 'planlock'), tools.path);
  let failure: UserError | undefined;
  try {
    const scene = await setScene(session, planlock, tools);
    await (auto ? playStory(scene) : offerTour(scene));
  } catch (error) {
    failure = explain(error, await planlock.readLog());
  } finally {
    await session.close();
  }

  // Ctrl-C reaches the servers too, so whatever failed after it is no news.
  if (failure && session.signal === null) throw failure;
  if (failure && session.signal) process.exitCode = 128 + constants.signals[session.signal];
  console.log(`${session.signal ? '\n' : ''}Stopped both servers and removed ${session.dir}`);
}

/** Quotes the log, which is about to be removed. */
function explain(error: unknown, log: string): UserError {
  const end = log.trim().split('\n').slice(-LOG_LINES_SHOWN).join('\n');
  const quote = end && `\n\nThe server's log ends with:\n${end}`;
  return new UserError(`\nThe demo failed. ${messageOf(error)}${quote}`);
}
