import type { Counts, Plan } from '../api/types';
import { CHANGES } from '../text/changes';
import { number } from '../text/format';
import { HAZARD_TITLES } from '../text/hazards';
import { Notice } from '../ui/notice';
import { Destroys } from './destroys';
import { isOpen } from './plan-stage';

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
      <HazardNote plan={plan} />
    </section>
  );
}

function HazardNote({ plan }: { plan: Plan }) {
  if (!plan.hazards?.length) {
    return (
      <p className="muted small">
        {plan.hazards
          ? 'No hazard was found.'
          : 'This plan was made before Planlock looked for hazards.'}
      </p>
    );
  }
  const blocked = plan.hazards.filter(({ severity }) => severity === 'block');
  if (blocked.length === 0 || !isOpen(plan)) return null;
  return (
    <Notice tone="bad" title="This plan is blocked, and no approval changes that">
      {blocked.map(({ rule }) => (
        <p key={rule}>
          {HAZARD_TITLES[rule]} <code>{rule}</code>
        </p>
      ))}
    </Notice>
  );
}
