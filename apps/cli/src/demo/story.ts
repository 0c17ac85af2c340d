import { UserError } from '#core/errors';
import { checkAuditLog } from './check-audit-log.js';
import { DemoDrift } from './demo-drift.js';
import { DemoPull } from './demo-pull.js';
import { openFirstPull, PROJECTS } from './first-pull.js';
import type { Scene } from './scene.js';

/** Each step fails unless Gitea, or the console's API, shows what it claims. */
export async function playStory(scene: Scene): Promise<void> {
  const { alice, bob, repo } = scene;
  let steps = 0;
  const step = (text: string) => console.log(`\n${++steps}. ${text}`);
  const saw = (text: string) => console.log(`   ok  ${text}`);
  const sawEachProject = async (pull: DemoPull, phase: string) => {
    for (const name of PROJECTS) {
      saw(`${name}: ${await pull.expectStatus(`atlantis/${phase}: ${name}`, 'success')}`);
    }
  };

  step('alice opens a pull request that changes a module, which three projects use.');
  const [first, drift] = await Promise.all([openFirstPull(scene), DemoDrift.startCheck(scene)]);
  await sawEachProject(first, 'plan');

  step('alice comments "atlantis apply" before anyone has approved.');
  await alice.comment(repo, first.number, 'atlantis apply');
  await first.expectComment('## Apply refused', 'This plan has 0 of 1 approval needed.');
  saw('Apply refused. This plan has 0 of 1 approval needed.');

  step('alice opens a second pull request, which also changes app.');
  const second = await DemoPull.open(scene, 'scale-app');
  await second.expectComment('## Preview for 1 project', `locks held by #${first.number}.`);
  saw(await second.expectStatus('atlantis/plan', 'pending', `held by #${first.number}`));

  step('bob approves the first pull request.');
  saw(`Gitea has recorded review ${await bob.review(repo, first.number, 'APPROVED')}.`);

  step('alice comments "atlantis apply" again, and OpenTofu applies the saved plans.');
  await alice.comment(repo, first.number, 'atlantis apply');
  const applied = await first.expectComment('## Applied 3 of 3 projects', 'Audit chain head');
  await sawEachProject(first, 'apply');
  await first.expectStatus('atlantis/apply', 'success');

  step('alice merges it.');
  await alice.merge(repo, first.number);
  const { state } = await alice.getPull(repo, first.number);
  if (state !== 'merged')
    throw new UserError(`#${first.number} should be merged, but is ${state}.`);
  await first.expectComment('Locks were released');
  saw('Merged, and its locks were released.');

  step('The second pull request gets the lock, and is planned against the new state.');
  // The preview had everything still to create, so this also shows that the state was kept.
  const counts = 'Plan: 0 to add, 1 to change, 0 to destroy.';
  await second.expectComment('## Plan for 1 project', counts);
  saw(`app: ${await second.expectStatus('atlantis/plan: app', 'success', counts)}`);

  step('The audit log is exported, and verified against the head that the apply comment quotes.');
  saw(await checkAuditLog(scene, applied));

  step('Meanwhile a drift check has found code that reached main without a pull request.');
  const check = await drift.expectCheck('differs');
  for (const { address, cause } of check.findings.items) saw(`alerts: ${address} is ${cause}.`);

  step('alice asks for a fix in the console, and bob approves and applies it.');
  const fix = await drift.fix(check.id);
  await drift.expectCheck('clean', check.id);
  saw(`Drift fix ${fix} is applied, and a new check finds no drift.`);

  console.log(`\nAll ${steps} steps happened.`);
}
