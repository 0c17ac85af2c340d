import { expect, it } from 'vitest';
import { LARGE_PLANS } from '../../plans/large-plans.js';
import { readTestPlan } from '../../plans/test-plans.js';
import type { BrowserRig } from '../../support/browser/browser-rig.js';
import { button, main, region } from '../../support/browser/controls.js';
import { expectSoon, expectText, expectUsable } from '../../support/browser/expectations.js';
import { planShowing, reviewOf } from '../../support/browser/stored-review.js';

const tab = (page, name) => page.getByRole('tab', { name }).click();
const aws = (name) => reviewOf(readTestPlan(`aws-${name}.tofu`));

export function reviewing(rig: BrowserRig) {
  it("shows an AWS plan's hazards in reading order, as the server's rules rate them", async () => {
    const page = await rig.visit('bob', await planShowing(rig, aws('hazards'), 'closed'));

    await expectText(
      main(page),
      /4 to destroy.*will be destroyed.*This plan is blocked.*Data is lost.*are replaced.*opened to the world.*Known only after apply.*Update ~.*Create \+.*Move →/,
    );
    await expectText(
      region(page, 'Data is lost'),
      /Needs accepting aws_dynamodb_table.orders hash_key Replacing it loses .* Fix: \w/,
    );
    await expectText(region(page, 'Something is opened to the world'), /Blocked .*port 22/);
    await expectText(region(page, 'Gate'), 'Blocked by a hazard');
    expect(await region(page, 'Hazards').innerText()).not.toContain('reverts-drift');
    await expectText(
      region(page, 'Known only after apply'),
      /aws_sqs_queue.jobs.arn .*used by aws_lambda_event_source_mapping.jobs.event_source_arn forces replacement/,
    );
    await expectUsable(page);

    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await button(region(page, 'A rename destroys and recreates'), 'Copy').click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
      /^moved {\n +from = aws_dynamodb_table.users\n +to += aws_dynamodb_table.customers\n}/,
    );
  });

  it('draws the dependencies, and fetches the code for that only then', async () => {
    const page = await rig.visit('bob', await planShowing(rig, aws('hazards')));
    const scripts = () =>
      page.evaluate(
        () =>
          performance.getEntriesByType('resource').filter(({ name }) => /drawing.*js$/.test(name))
            .length,
      );
    await region(page, 'Replace').waitFor();
    expect(await scripts()).toBe(0);

    await tab(page, 'Graph');

    const drawn = (address) =>
      page
        .locator('.node', { has: page.locator('title', { hasText: `${address}:` }) })
        .boundingBox();
    const [queue, mapping] = [
      await drawn('aws_sqs_queue.jobs'),
      await drawn('aws_lambda_event_source_mapping.jobs'),
    ];
    expect(queue!.x + queue!.width).toBeLessThan(mapping!.x);
    expect(await scripts()).toBe(1);
    await page.getByText('As a list').click();
    await expectText(
      page.getByRole('list', { name: 'Dependencies' }),
      /aws_lambda_event_source_mapping.jobs depends on [\w., ]*aws_sqs_queue.jobs/,
    );
    await expectUsable(page);
  });

  it('folds a change of default tags into one line', async () => {
    const review = aws('default-tags');
    const tagged = review.resources.filter(({ onlyDefaultTags }) => onlyDefaultTags);
    const page = await rig.visit('bob', await planShowing(rig, review));
    const line = button(
      page,
      new RegExp(`${tagged.length} resources change only their default tags`),
    );
    await line.waitFor();
    expect(await main(page).innerText()).not.toContain(tagged[0].address);

    await line.click();

    for (const { address } of tagged) await expectText(region(page, 'Update'), address);
    await expectUsable(page);
  });

  it('shows 5,000 resources, their findings and their graph a part at a time', async () => {
    const review = reviewOf(LARGE_PLANS['Every resource renamed'](5000));
    const { nodes } = review.graph!;
    const edges = nodes
      .slice(1)
      .map(({ address }, n) => ({ from: address, to: nodes[n >> 2].address }));
    const page = await rig.visit(
      'bob',
      await planShowing(rig, { ...review, graph: { nodes, edges } }),
    );
    const lost = region(page, 'Data is lost');

    await expectText(region(page, 'Hazards'), 'Hazards 7,500');
    await expectText(lost, '3 of 2,500');
    await button(lost, 'Show more').click();
    await expectSoon(() => lost.getByRole('listitem').count(), 103);

    await tab(page, 'Graph');
    await expectText(
      main(page),
      /It has 60 of 5,000 resources .* At most 60 resources and 150 links/,
    );
    await expectSoon(() => page.locator('.node').count(), 60);
    await page.getByLabel('Draw around a resource').fill('new_2499');
    await page.locator('.node-name', { hasText: 'new_2499' }).waitFor();
  });

  it('opens a review of the earlier release, and does not call it free of hazards', async () => {
    const { counts, resources, outputs, text } = aws('hazards');
    const page = await rig.visit(
      'bob',
      await planShowing(rig, { counts, resources, outputs, text }),
    );

    await expectText(region(page, 'Summary'), 'made before Planlock looked for hazards');
    await expectText(region(page, 'Replace'), 'aws_dynamodb_table.orders');
    await expectText(region(page, 'Gate'), 'Not checked.');
    await tab(page, 'Graph');
    await expectText(main(page), 'No dependencies were recorded');
  });
}
