import { useDebouncedValue } from '@mantine/hooks';
import { ChevronRight, EyeOff } from 'lucide-react';
import { useState } from 'react';
import { api, unwrap } from '../api/client';
import type { Reply } from '../api/types';
import { usePaged } from '../api/use-paged';
import '../plans/resources.css';
import { Card } from '../ui/card';
import { Paged } from '../ui/paged';
import { SearchInput } from '../ui/search-input';
import { Tag } from '../ui/tag';

type StateResource = Reply<'listStateResources'>['items'][number];

export function StateResources({ project, version }: { project: string; version: number }) {
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed, 250);
  const query = usePaged(['state-resources', project, version, search], (cursor) =>
    unwrap(
      api.GET('/projects/{id}/state/versions/{version}/resources', {
        params: { path: { id: project, version }, query: { search, cursor, limit: 20 } },
      }),
    ),
  );
  const first = query.data?.pages[0];
  const none = search ? 'No address matches.' : 'This version holds no resources.';
  return (
    <Card
      title={`Resources in version ${version}`}
      count={first?.total}
      aside={<SearchInput label="Find by address" value={typed} onChange={setTyped} />}
    >
      <Paged
        query={query}
        what="the resources"
        empty={
          first?.encrypted ? 'The engine has encrypted this state with a key of its own.' : none
        }
      >
        {(resources) =>
          resources.map((one, index) => <Resource key={`${index} ${one.address}`} of={one} />)
        }
      </Paged>
    </Card>
  );
}

function Resource({ of }: { of: StateResource }) {
  const [open, setOpen] = useState(false);
  const listed = of.attributes.filter(({ kind }) => kind !== 'withheld');
  const withheld = of.attributes.filter(({ kind }) => kind === 'withheld');
  return (
    <div className="resource">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight size={15} className="chevron" />
        <span className="facts">
          <span className="mono address">{of.address}</span>
          <span className="muted small">{of.provider}</span>
        </span>
        {of.tainted && <Tag label="Tainted" tone="warn" />}
        {of.deposed && <Tag label="Deposed" tone="warn" />}
      </button>
      {open && (
        <div className="resource-body state-attributes">
          {listed.length > 0 && (
            <table className="attributes">
              <thead className="unseen">
                <tr>
                  <th scope="col">Attribute</th>
                  <th scope="col">Value</th>
                </tr>
              </thead>
              <tbody>
                {listed.map(({ name, value }) => (
                  <tr key={name}>
                    <th scope="row">{name}</th>
                    <td>
                      {value === null ? (
                        <span className="no-value">
                          <EyeOff size={12} /> sensitive value
                        </span>
                      ) : (
                        <span className="value">{value}</span>
                      )}
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
          {withheld.length > 0 && (
            <p className="muted small">
              Not shown, as they could hold a secret:{' '}
              <span className="mono">{withheld.map(({ name }) => name).join(', ')}</span>
            </p>
          )}
          {of.attributes.length === 0 && <p className="muted small">No attributes to show.</p>}
        </div>
      )}
    </div>
  );
}
