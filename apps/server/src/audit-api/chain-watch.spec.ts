import { describe, expect, it } from 'vitest';
import { sha256 } from '#core/digest';
import { startAuditApi } from '../../../../test/support/audit-api.js';
import { eventually } from '../../../../test/support/e2e/eventually.js';

const HOUR = 3_600_000;

/** 450 events, so several steps, with signatures at 300 and 450. */
async function withChain() {
  const api = await startAuditApi();
  for (const length of [300, 150]) await api.record(...Array.from({ length }, () => ({})));
  const becomes = (status) =>
    eventually(
      async () => {
        const chain = await api.json('audit/chain');
        return chain.status === status && chain;
      },
      async () => JSON.stringify(await api.json('audit/chain')),
    );
  const rewrite = async (seq) => {
    const [row] = await api.sql('SELECT body FROM audit_events WHERE seq = ?', [seq]);
    const body = row.body.replace('"ok"', '"refused"');
    await api.sql('UPDATE audit_events SET body = ?, hash = ? WHERE seq = ?', [
      body,
      sha256(body),
      seq,
    ]);
  };
  return { ...api, becomes, rewrite };
}

describe('the chain check', () => {
  it('finds an empty log valid', async () => {
    const { json } = await startAuditApi();

    await expect
      .poll(() => json('audit/chain'), { timeout: 60_000 })
      .toMatchObject({ status: 'valid', verifiedUpTo: 0 });
  });

  it('verifies the log, and then what is added', async () => {
    const { becomes, record, json, clock } = await withChain();
    expect(await becomes('valid')).toMatchObject({ verifiedUpTo: 450, problem: null });

    await record({});
    clock.now -= HOUR;

    const [{ hash }] = (await json('audit')).items;
    expect(await becomes('valid')).toMatchObject({ verifiedUpTo: 451, head: { seq: 451, hash } });
  });

  it.each([
    [
      `UPDATE audit_events SET body = replace(body, '"ok"', '"no"') WHERE seq = 201`,
      200,
      'Event 201 was edited',
    ],
    ['DELETE FROM audit_events WHERE seq = 1', 0, 'Event 1 was removed'],
    ['DELETE FROM audit_events WHERE seq > 400', 400, 'events after 400 were removed'],
    [`UPDATE audit_index SET actor = 'carol' WHERE seq = 7`, 6, 'index entry of event 7'],
    ['UPDATE audit_index SET at = 0 WHERE seq = 7', 6, 'index entry of event 7'],
    ['DELETE FROM audit_index WHERE seq = 400', 399, 'index entry of event 400'],
    [`UPDATE audit_checkpoints SET signature = 'x' WHERE seq = 300`, 299, 'event 300 is forged'],
  ])('notices: %s', async (edit, verifiedUpTo, problem) => {
    const { becomes, sql } = await withChain();

    await sql(edit);

    expect(await becomes('broken')).toMatchObject({
      verifiedUpTo,
      problem: expect.stringContaining(problem),
    });
  });

  it.each([
    [200, 'Event 200 or 201 was replaced'],
    [450, 'not the ones that were signed'],
  ])('notices event %i rewritten with a fitting hash', async (seq, problem) => {
    const { becomes, rewrite } = await withChain();

    await rewrite(seq);

    expect((await becomes('broken')).problem).toContain(problem);
  });

  it('notices a later edit of verified rows, and their repair', async () => {
    const { becomes, sql, clock } = await withChain();
    await becomes('valid');

    await sql(`UPDATE audit_events SET body = body || ' ' WHERE seq = 3`);
    clock.now += HOUR;
    expect(await becomes('broken')).toMatchObject({ verifiedUpTo: 2 });

    await sql('UPDATE audit_events SET body = trim(body) WHERE seq = 3');
    clock.now += HOUR;
    expect(await becomes('valid')).toMatchObject({ verifiedUpTo: 450 });
  });

  it('notices verified events removed with their signatures, also once the log has regrown', async () => {
    const { becomes, sql, clock, record, json } = await withChain();
    await becomes('valid');

    for (const table of ['audit_events', 'audit_checkpoints'])
      await sql(`DELETE FROM ${table} WHERE seq = 450`);
    clock.now += HOUR;
    expect((await becomes('broken')).problem).toBe('The events after 449 were removed.');

    await record({}, {});
    await expect
      .poll(async () => (await json('audit/chain')).problem, { timeout: 60_000 })
      .toContain('not the ones that were verified before');
  });
});
