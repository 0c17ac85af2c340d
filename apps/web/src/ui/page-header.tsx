import { useEffect, type ReactNode } from 'react';
import { Link } from 'react-router';

export function usePageTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Planlock`;
  }, [title]);
}

interface Props {
  title: string;
  trail?: { label: string; to: string }[];
  status?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function PageHeader({ title, trail, status, actions, children }: Props) {
  usePageTitle(title);
  return (
    <div className="page-header">
      {trail && (
        <nav aria-label="Breadcrumb" className="trail">
          {trail.map(({ label, to }) => (
            <Link key={to} to={to}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      <div className="row">
        <h1>{title}</h1>
        {status && <span role="status">{status}</span>}
        {actions && <div className="row push">{actions}</div>}
      </div>
      {children && <div className="facts muted">{children}</div>}
    </div>
  );
}
