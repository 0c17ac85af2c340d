import { Link, Outlet } from 'react-router';
import { useMay } from '../api/session';
import { PageHeader } from '../ui/page-header';

const NEEDED = { read: 'a role', audit: 'the auditor role' };

export function Requires({ permission }: { permission: keyof typeof NEEDED }) {
  if (useMay(permission)) return <Outlet />;
  return (
    <PageHeader title="Not allowed">
      This page needs {NEEDED[permission]}. Ask whoever runs Planlock for it.
    </PageHeader>
  );
}

export function NotFoundPage() {
  return (
    <PageHeader title="Page not found">
      There is nothing at this address. <Link to="/">Go to the inbox</Link>
    </PageHeader>
  );
}

export function CrashPage() {
  return (
    <PageHeader title="This page cannot be shown">
      Reload it. If that does not help, the browser’s console has the error to report.
    </PageHeader>
  );
}
