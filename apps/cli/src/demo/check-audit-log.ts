import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { UserError } from '#core/errors';
import { PROJECTS } from './first-pull.js';
import type { Scene } from './scene.js';

const applyStart = z.object({
  event: z.object({
    action: z.literal('apply.start'),
    outcome: z.literal('ok'),
    details: z.object({ approvers: z.array(z.string()) }),
  }),
});

/** Uses the commands that an auditor would, and returns their verdict. */
export async function checkAuditLog({ planlock, bob }: Scene, applyComment: string) {
  const head = /Audit chain head: .*`([0-9a-f]{64})`/.exec(applyComment)?.[1];
  if (!head) throw new UserError('The apply comment quotes no audit chain head.');
  const save = async (command: string, name: string) => {
    const text = await planlock.command('audit', command, '--data-dir', planlock.dataDir);
    const file = join(planlock.dir, name);
    await writeFile(file, text);
    return { text, file };
  };
  const [log, key] = await Promise.all([save('export', 'audit.jsonl'), save('key', 'audit.pem')]);
  const verdict = await planlock.command(
    'audit',
    'verify',
    log.file,
    `--key=${key.file}`,
    `--head=${head}`,
  );

  const starts = log.text
    .trim()
    .split('\n')
    .flatMap((line) => applyStart.safeParse(JSON.parse(line)).data?.event.details ?? []);
  const allApproved = starts.every(({ approvers }) => approvers.includes(bob.name));
  if (starts.length === PROJECTS.length && allApproved) return verdict.trim();
  throw new UserError(
    `The audit log should show ${PROJECTS.length} applies that ${bob.name} approved, but shows ${JSON.stringify(starts)}.`,
  );
}
