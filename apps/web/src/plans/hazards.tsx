import { Ban } from 'lucide-react';
import { api, unwrap } from '../api/client';
import type { Gate, Hazard, HazardCount, Plan } from '../api/types';
import { glimpse, usePaged } from '../api/use-paged';
import { number } from '../text/format';
import { HAZARD_TITLES, SEVERITIES } from '../text/hazards';
import type { Status } from '../text/statuses';
import { Card } from '../ui/card';
import { CopyText } from '../ui/copy-text';
import { Paged } from '../ui/paged';
import { Prose } from '../ui/prose';
import { Tag } from '../ui/tag';
import { isOpen } from './plan-stage';

export function Hazards({ plan, gate }: { plan: Plan; gate: Gate | undefined }) {
  const { hazards } = plan;
  if (!hazards?.length) return null;
  const statusOf = ({ rule, severity }: HazardCount): Status => {
    if (severity !== 'accept') return SEVERITIES[severity];
    // Only an open plan has approvals that stand.
    if (!isOpen(plan)) return { label: 'Serious', tone: 'bad' };
    return gate?.approvals.accepted.includes(rule)
      ? { label: 'Accepted', tone: 'info' }
      : SEVERITIES.accept;
  };
  return (
    <Card title="Hazards" count={hazards.reduce((sum, { count }) => sum + count, 0)}>
      {hazards.map((found) => (
        <Rule key={found.rule} planId={plan.id} status={statusOf(found)} {...found} />
      ))}
    </Card>
  );
}

function Rule({
  planId: id,
  rule,
  severity,
  count,
  status,
}: HazardCount & { planId: string; status: Status }) {
  const query = usePaged(['hazards', id, rule], (cursor) =>
    unwrap(
      api.GET('/plans/{id}/hazards', {
        params: { path: { id }, query: { rule, ...glimpse(cursor) } },
      }),
    ),
  );
  return (
    <section
      className="hazard-rule"
      aria-label={HAZARD_TITLES[rule]}
      data-severity={severity}
      data-tone={status.tone}
    >
      <div className="row">
        {severity === 'block' && <Ban size={16} />}
        <div className="row">
          {' '}
          <h3>{HAZARD_TITLES[rule]}</h3>
          <code>{rule}</code>
          {count > 1 && <span className="count">{number(count)}</span>}
        </div>
        <Tag {...status} />
      </div>
      <Paged query={query} what="the hazards" empty="The server no longer looks for these.">
        {(items) => (
          <ul className="findings">
            {items.map((hazard, index) => (
              <Finding key={index} {...hazard} />
            ))}
          </ul>
        )}
      </Paged>
    </section>
  );
}

function Finding({ address, attribute, message, fix, snippet }: Hazard) {
  return (
    <li>
      <p className="facts">
        <strong className="mono">{address}</strong>
        {attribute !== null && <span className="mono muted">{attribute}</span>}
      </p>
      <p>
        <Prose text={message} />
      </p>
      <p className="muted">
        <strong>Fix:</strong> <Prose text={fix} />
      </p>
      {snippet !== null && (
        <div className="snippet">
          <pre>{snippet}</pre>
          <CopyText text={snippet} size="compact-xs" />
        </div>
      )}
    </li>
  );
}
