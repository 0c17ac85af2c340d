import { Button } from '@mantine/core';
import { useState } from 'react';
import { api, unwrap } from '../api/client';
import type { ChangeAction, Plan } from '../api/types';
import { usePaged } from '../api/use-paged';
import { CHANGES } from '../text/changes';
import { number } from '../text/format';
import { Paged } from '../ui/paged';
import { SearchInput } from '../ui/search-input';
import { useSearch } from '../ui/use-search';
import { AttributeTable } from './attribute-table';
import { DefaultTags } from './default-tags';
import { groupResources, type ActionGroup } from './group-resources';
import { Resource } from './resource';

/** Up to this many resources are all shown open; of more, only replacements are. */
const FEW = 8;

export function Resources({ plan: { id, resourceCounts } }: { plan: Plan }) {
  const [action, setAction] = useState<ChangeAction>();
  const [expanded, setExpanded] = useState<boolean>();
  const { text, setText, search } = useSearch();
  const defaultTags = search ? undefined : 'fold';
  const query = usePaged(['resources', id, action, search], (cursor) =>
    unwrap(
      api.GET('/plans/{id}/resources', {
        params: { path: { id }, query: { action, search, defaultTags, cursor, limit: 100 } },
      }),
    ),
  );
  const { total = 0, outputs = [] } = query.data?.pages[0] ?? {};
  const open = expanded ?? (total <= FEW || undefined);
  const filtered = Boolean(action ?? search);
  return (
    <>
      {resourceCounts.length > 0 && (
        <div className="toolbar row">
          <SearchInput label="Search resources" value={text} onChange={setText} />
          <div className="row chips" role="group" aria-label="Filter by action">
            {resourceCounts.map(({ action: one, count }) => (
              <button
                key={one}
                type="button"
                className="chip"
                data-tone={CHANGES[one].tone}
                aria-pressed={one === action}
                onClick={() => setAction(one === action ? undefined : one)}
              >
                {CHANGES[one].verb} <strong>{number(count)}</strong>
              </button>
            ))}
          </div>
          <Button className="push" size="xs" variant="default" onClick={() => setExpanded(!open)}>
            {open ? 'Collapse all' : 'Expand all'}
          </Button>
        </div>
      )}
      <Paged
        query={query}
        what="the changes"
        empty={filtered ? 'No resource matches.' : 'No resource changes.'}
      >
        {(resources) =>
          groupResources(resources).map((group) => (
            <Group key={`${group.action} ${open}`} {...group} planId={id} open={open} />
          ))
        }
      </Paged>
      {outputs.length > 0 && !filtered && (
        <section className="action-group" aria-label="Outputs">
          <h2 data-tone="neutral">Outputs</h2>
          <div className="padded">
            <AttributeTable kind="Output" attributes={outputs} />
          </div>
        </section>
      )}
    </>
  );
}

function Group({
  action,
  modules,
  folded,
  planId,
  open,
}: ActionGroup & { planId: string; open: boolean | undefined }) {
  const { verb, tone } = CHANGES[action];
  return (
    <section className="action-group" aria-label={verb}>
      <h2 data-tone={tone}>{verb}</h2>
      {modules.map(({ module, resources }) => (
        <div key={module}>
          {(module !== '' || modules.length > 1) && <h3>{module || 'Root module'}</h3>}
          {resources.map((resource, index) => (
            <Resource
              key={`${resource.address} ${index}`}
              resource={resource}
              startOpen={open ?? action === 'replace'}
            />
          ))}
        </div>
      ))}
      {folded !== undefined && <DefaultTags planId={planId} count={folded} />}
    </section>
  );
}
