import { useId, type ReactNode } from 'react';
import { number } from '../text/format';

interface Props {
  title: string;
  count?: number;
  aside?: ReactNode;
  children: ReactNode;
}

export function Card({ title, count, aside, children }: Props) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="card-head row">
        <h2 id={id}>{title}</h2>
        {count ? <span className="count">{number(count)}</span> : null}
        {aside && <div className="row push">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

export function Empty({ children }: { children: ReactNode }) {
  return <p className="empty">{children}</p>;
}
