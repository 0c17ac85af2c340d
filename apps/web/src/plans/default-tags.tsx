import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { api, unwrap } from '../api/client';
import { usePaged } from '../api/use-paged';
import { plural } from '../text/format';
import { Paged } from '../ui/paged';
import { ChangeSign } from '../ui/tag';
import { Resource } from './resource';

/** The one line for all the updates that a change of `default_tags` makes. */
export function DefaultTags({ planId, count }: { planId: string; count: number }) {
  const [open, setOpen] = useState(false);
  return (
    <div className="resource folded">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight size={15} className="chevron" />
        <ChangeSign action="update" />
        <span>
          {plural(count, 'resource')} change only their default tags, <code>tags_all</code>
        </span>
      </button>
      {open && <Unfolded id={planId} />}
    </div>
  );
}

function Unfolded({ id }: { id: string }) {
  const query = usePaged(['default-tags', id], (cursor) =>
    unwrap(
      api.GET('/plans/{id}/resources', {
        params: { path: { id }, query: { defaultTags: 'only', cursor, limit: 100 } },
      }),
    ),
  );
  return (
    <Paged query={query} what="the changes" empty="There are none.">
      {(resources) =>
        resources.map((resource, index) => (
          <Resource key={index} resource={resource} startOpen={index === 0} />
        ))
      }
    </Paged>
  );
}
