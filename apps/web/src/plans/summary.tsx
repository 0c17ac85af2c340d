import type { Counts, Plan } from '../api/types';
import { CHANGES } from '../text/changes';
import { number } from '../text/format';
import { Destroys } from './destroys';

export function CountTiles({ counts }: { counts: Counts }) {
  const tiles = [
    { label: 'to add', count: counts.add, ...CHANGES.create },
    { label: 'to change', count: counts.change, ...CHANGES.update },
    { label: 'to destroy', count: counts.destroy, ...CHANGES.delete },
    { label: 'to import', count: counts.import, ...CHANGES.import },
    { label: 'to forget', count: counts.forget, ...CHANGES.forget },
  ].filter(({ count }, index) => index < 3 || count > 0);
  return (
    <ul className="tiles">
      {tiles.map(({ label, count, tone }) => (
        <li key={label} data-tone={count > 0 ? tone : 'neutral'}>
          <strong>{number(count)}</strong> {label}
        </li>
      ))}
    </ul>
  );
}

export function Summary({ plan, counts }: { plan: Plan; counts: Counts }) {
  return (
    <section className="card plan-summary padded stack" aria-label="Summary">
      <CountTiles counts={counts} />
      <Destroys plan={plan} shown={5} />
    </section>
  );
}
