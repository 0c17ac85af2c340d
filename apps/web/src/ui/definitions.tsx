import type { ReactNode } from 'react';

/** Leaves out the terms that have no value. */
export function Definitions({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="definitions">
      {Object.entries(of)
        .filter(([, value]) => Boolean(value))
        .map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
