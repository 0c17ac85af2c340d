import { OpenPulls } from '../pulls/open-pulls';
import { PageHeader } from '../ui/page-header';
import { InboxSection } from './inbox-section';

export function InboxPage() {
  return (
    <>
      <PageHeader title="Inbox" />
      <InboxSection section="attention" title="Needs attention" />
      <InboxSection
        section="waiting"
        title="Waiting for you"
        empty="No plan waits for you to approve or apply it."
      />
      <InboxSection section="running" title="Running" />
      <OpenPulls />
    </>
  );
}
