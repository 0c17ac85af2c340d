import { RunLog } from '../log/run-log';
import { Card } from '../ui/card';
import { PageHeader } from '../ui/page-header';
import { useRouteId } from '../ui/use-route-id';

/** Where a hook's commit status leads. The log is followed until it is complete. */
export function HookRunPage() {
  const id = useRouteId();
  return (
    <>
      <PageHeader title="Workflow hooks" trail={[{ label: 'Inbox', to: '/' }]} />
      <Card title="Log">
        <RunLog runId={id} live={false} startAtEnd />
      </Card>
    </>
  );
}
