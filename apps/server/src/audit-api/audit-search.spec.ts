import { describe, expect, it } from 'vitest';
import { startAuditApi } from '../../../../test/support/audit-api.js';
import { WINDOW } from './audit-search.js';

const EVENTS = [
  { actor: 'Alice', action: 'pull.open', subject: { repo: 'host/a', pull: 1 } },
  { actor: 'alice', action: 'plan.request', subject: { repo: 'host/a', dir: 'prod' } },
  { actor: 'bob', action: 'apply.start', subject: { repo: 'host/a', dir: 'x', project: 'prod' } },
  { actor: 'bob', action: 'apply.finish', subject: { repo: 'host/b', dir: 'prod' } },
  { actor: '100%\0\ud800', action: 'approval.give', subject: { repo: 'host/b', dir: 'prod/eu' } },
];

const seqs = ({ items }) => items.map(({ seq }) => seq);

async function withEvents() {
  const api = await startAuditApi();
  await api.record(...EVENTS);
  return api;
}

describe('searching the audit log', () => {
  it.each([
    [{}, [5, 4, 3, 2, 1]],
    [{ actor: '', repo: '' }, [5, 4, 3, 2, 1]],
    [{ actor: 'ALICE' }, [2, 1]],
    [{ actor: '%' }, []],
    [{ actor: '100%\0\uFFFD' }, [5]],
    [{ repo: 'host/b' }, [5, 4]],
    [{ project: 'prod' }, [4, 3, 2]],
    [{ action: 'apply' }, [4, 3]],
    [{ action: 'app' }, []],
    [{ action: 'apply.start' }, [3]],
    [{ since: '2026-03-01T01:01:00+01:00', until: '2026-03-01T00:03:00Z' }, [4, 3, 2]],
    [{ actor: 'bob', repo: 'host/a', project: 'prod', action: 'apply' }, [3]],
  ])('finds by %j', async (filter, expected) => {
    const { json } = await withEvents();

    expect(seqs(await json('audit', filter))).toEqual(expected);
  });

  it('pages without gaps or repeats while the log grows', async () => {
    const { json, record } = await withEvents();

    const first = await json('audit', { project: 'prod', limit: 2 });
    await record(EVENTS[1]);
    const second = await json('audit', { project: 'prod', limit: 1, cursor: first.next });

    expect([seqs(first), seqs(second), second.next]).toEqual([[4, 3], [2], null]);
  });

  it('finds by time when the clock was set back', async () => {
    const { json, record, clock } = await withEvents();
    clock.now = Date.parse('2026-02-01T00:00:00Z');
    await record({});

    expect(seqs(await json('audit', { until: '2026-03-01T00:00:00Z' }))).toEqual([6, 1]);
  });

  it('finds the events on both sides of the edge between two queries', async () => {
    const { json, get, record, sql } = await startAuditApi();
    const places = [1, WINDOW, WINDOW + 1, 2 * WINDOW, 2 * WINDOW + 1, 3 * WINDOW];
    await record({ actor: 'bob' });
    for (const seq of places.slice(1)) {
      await sql(`INSERT OR IGNORE INTO audit_events VALUES (?, '', '')`, [seq - 1]);
      await record({ actor: 'bob' });
    }

    const exported = (await get('audit/export', { format: 'csv', actor: 'bob' })).text;

    expect(seqs(await json('audit', { actor: 'bob' }))).toEqual(places.toReversed());
    expect(exported.match(/^\d+/gm).map(Number)).toEqual(places);
  });

  it('shows what was hashed, whatever the index says, and lists a damaged event', async () => {
    const { json, sql } = await withEvents();
    await sql(`UPDATE audit_index SET actor = 'carol' WHERE seq IN (3, 4)`);
    await sql(`UPDATE audit_events SET body = '{' WHERE seq = 4`);

    expect((await json('audit', { actor: 'carol' })).items).toMatchObject([
      { seq: 4, action: 'unreadable', details: { body: '{' } },
      { seq: 3, actor: 'bob' },
    ]);
  });

  it('lists each repository and action once', async () => {
    const { json, record } = await withEvents();
    await record(EVENTS[0], {});

    expect(await json('audit/facets')).toEqual({
      repos: ['host/a', 'host/b'],
      actions: [
        'apply.finish',
        'apply.start',
        'approval.give',
        'command',
        'plan.request',
        'pull.open',
      ],
    });
  });

  it.each([{ cursor: '1 OR 1' }, { since: 'yesterday' }, { limit: 501 }, { user: 'bob' }])(
    'refuses %j',
    async (query) => {
      const { get } = await startAuditApi();

      await get('audit', query).expect(400);
    },
  );

  it('indexes the events of an earlier release exactly as it does new ones', async () => {
    const earlier = await withEvents();
    await earlier.record(
      ...Array.from({ length: 600 }, () => ({ subject: { plan: 'p', run: 'r' } })),
    );
    const index = await earlier.sql('SELECT * FROM audit_index');
    await earlier.sql(`INSERT INTO audit_events VALUES (606, 'damaged', '')`);
    await earlier.sql('DROP TABLE audit_index');
    await earlier.sql(`DELETE FROM migrations WHERE name LIKE 'AuditIndex%'`);
    await earlier.close();

    const { sql } = await startAuditApi(earlier.dataDir);

    expect(await sql('SELECT * FROM audit_index WHERE seq < 606')).toEqual(index);
  });
});
