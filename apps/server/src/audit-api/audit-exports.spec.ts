import { createPublicKey } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { startAuditApi } from '../../../../test/support/audit-api.js';
import { verifyExport } from '../audit/verify-export.js';
import { csvCell } from './csv.js';

describe('exporting the audit log', () => {
  it('gives the whole log as the command line does, and it verifies', async () => {
    const { audit, get, record } = await startAuditApi();
    await record({}, { actor: 'zoë' });

    const exported = await get('audit/export').expect('Content-Type', 'application/x-ndjson');
    const key = createPublicKey((await get('audit/key')).text);

    expect(exported.text).toBe(await text(audit.export()));
    expect(await verifyExport(exported.text.split('\n'), key)).toMatchObject({ valid: true });
  });

  it('gives a selection that cannot pass for the whole log', async () => {
    const { get, record } = await startAuditApi();
    await record({ actor: 'bob' }, {}, ...Array.from({ length: 600 }, () => ({ actor: 'bob' })));

    const lines = (await get('audit/export', { actor: 'bob' })).text.trim().split('\n');
    const key = createPublicKey((await get('audit/key')).text);

    expect(lines).toHaveLength(601);
    expect(lines.slice(0, 2).map((line) => JSON.parse(line).event.seq)).toEqual([1, 3]);
    expect(await verifyExport(lines, key)).toMatchObject({ valid: false, line: 1 });
  });

  it('gives CSV with one record for each event', async () => {
    const { get, json, record } = await startAuditApi();
    await record({ actor: '=1+1', subject: { pull: 7, dir: 'a,\n"b"' }, details: { why: 'x' } });
    const [{ hash }] = (await json('audit')).items;

    const exported = await get('audit/export', { format: 'csv' }).expect(
      'Content-Type',
      /text\/csv/,
    );

    expect(exported.text.split('\r\n')).toEqual([
      '\uFEFFseq,time,actor,source,action,outcome,repo,pull,dir,workspace,project,commit,plan,run,details,hash',
      `1,"2026-03-01T00:00:00.000Z","'=1+1","system","command","ok",,7,"a,\n""b""",,,,,,"{""why"":""x""}","${hash}"`,
      '',
    ]);
  });

  it.each(['=A1', '+1', '-1', '@SUM(A1)', '\tx', '\rx', '  =A1', '\0=A1', '＝A1'])(
    'keeps %j from being a formula',
    (value) => {
      expect(csvCell(value)).toBe(`"'${value}"`);
    },
  );
});
