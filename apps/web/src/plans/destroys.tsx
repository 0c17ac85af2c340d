import { Button } from '@mantine/core';
import { useState } from 'react';
import type { Plan } from '../api/types';
import { number, plural } from '../text/format';
import { Notice } from '../ui/notice';
import { isOpen } from './plan-stage';

export function Destroys({ plan, shown }: { plan: Plan; shown: number }) {
  const [all, setAll] = useState(false);
  const total = plan.counts?.destroy ?? 0;
  if (total === 0) return null;
  const listed = all ? plan.destroys : plan.destroys.slice(0, shown);
  const resources = plural(total, 'resource');
  return (
    <Notice
      tone="bad"
      title={isOpen(plan) ? `${resources} will be destroyed` : `This plan destroys ${resources}`}
    >
      <ul className="destroys" aria-label="Resources to destroy">
        {listed.map(({ address, action }, index) => (
          <li key={index}>
            <span className="mono">{address}</span>{' '}
            <span className="destroy-kind">
              {action === 'replace' ? 'replaced by a new one' : 'deleted for good'}
            </span>
          </li>
        ))}
      </ul>
      {listed.length < plan.destroys.length ? (
        <Button mt={6} size="compact-xs" variant="default" onClick={() => setAll(true)}>
          Show {number(plan.destroys.length - listed.length)} more
        </Button>
      ) : (
        total > listed.length && (
          <p>and {number(total - listed.length)} more, which are listed under Changes.</p>
        )
      )}
    </Notice>
  );
}
