import { useSearchParams } from 'react-router';
import { api, unwrap } from '../api/client';
import { usePaged } from '../api/use-paged';
import { PageHeader } from '../ui/page-header';
import { Paged } from '../ui/paged';
import { ChainStatus } from './chain-status';
import { EventTable } from './event-table';
import { ExportMenu } from './export-menu';
import { FilterForm } from './filter-form';
import { readFilters } from './filters';
import './audit.css';

export function AuditPage() {
  const [search, setSearch] = useSearchParams();
  const filters = readFilters(search);
  const query = usePaged(['audit', filters], (cursor) =>
    unwrap(api.GET('/audit', { params: { query: { ...filters, cursor } } })),
  );
  return (
    <>
      <PageHeader title="Audit log" actions={<ExportMenu filters={filters} />} />
      <ChainStatus />
      <div className="card">
        <FilterForm filters={filters} onChange={(next) => setSearch(next)} />
        <Paged query={query} what="the events" empty="No event matches these filters.">
          {(events) => <EventTable events={events} linkStories />}
        </Paged>
      </div>
    </>
  );
}
