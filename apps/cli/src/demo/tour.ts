import { relative } from 'node:path';
import { DemoDrift } from './demo-drift.js';
import { openFirstPull } from './first-pull.js';
import { PLANLOCK_BIN } from './package-files.js';
import type { Scene } from './scene.js';

/** Leaves the story to the person at the terminal, until they press Ctrl-C. */
export async function offerTour(scene: Scene): Promise<void> {
  const { alice, bob, giteaUrl, planlock, repo } = scene;
  console.log('Opening a pull request, and waiting for its plan...');
  const [pull, drift] = await Promise.all([openFirstPull(scene), DemoDrift.startCheck(scene)]);
  await drift.expectCheck('differs');

  const repoUrl = `${giteaUrl}/${repo}`;
  const signIn = `${giteaUrl}/user/login?redirect_to=${new URL(pull.url).pathname}`;
  const command = `node ${quoted(shortest(PLANLOCK_BIN))} audit`;
  const dataDir = `--data-dir ${quoted(planlock.dataDir)}`;
  const [log, key] = ['audit.jsonl', 'audit.pem'].map((name) => quoted(`${planlock.dir}/${name}`));
  console.log(`
The plan is ready. Both logins work in Gitea and, through it, in Planlock's console.

  Console        ${scene.planlockUrl}/
  Sign in        ${signIn}
  Pull request   ${pull.url}
  Repository     ${repoUrl}
  Server log     ${planlock.logFile}

  Author         ${alice.name}  password ${alice.password}
  Reviewer       ${bob.name}    password ${bob.password}   (also admin and auditor; use a private window)

Things to try:

  1. As alice, comment "atlantis apply". It is refused: nobody has approved the plan.
  2. As alice, open a second pull request. It gets a preview, and waits for the first one's lock:
       ${repoUrl}/compare/main...scale-app
  3. As bob, open the console, read each plan and click Approve. A review in Gitea works too.
  4. Click Apply, or comment "atlantis apply" again. Merge, and the second is planned by itself.
  5. As bob, approve the second. As alice, edit app/terraform.tfvars on its branch, then
     apply: the approval was for another plan, so it no longer counts.
  6. A drift check has found code on main that nobody applied. As alice, click Revert to plan it,
     and have bob approve and apply:
       ${drift.url}
  7. As bob, read the console's audit page. In another terminal, verify the log.
     Change a letter in it, and verify again:
       ${command} export ${dataDir} > ${log}
       ${command} key ${dataDir} > ${key}
       ${command} verify ${log} --key ${key}

Press Ctrl-C to stop both servers and remove their data.`);
  await scene.session.waitForSignal();
}

function shortest(path: string): string {
  const fromHere = relative('.', path);
  return fromHere.startsWith('..') ? path : fromHere;
}

function quoted(word: string): string {
  return /^[\w./@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
