import { api, unwrap } from '../api/client';
import type { AwaitedValue, Plan } from '../api/types';
import { glimpse, usePaged } from '../api/use-paged';
import { number } from '../text/format';
import { Card } from '../ui/card';
import { Paged } from '../ui/paged';
import { Tag } from '../ui/tag';

export function AwaitedValues({ plan: { id, awaitedCount } }: { plan: Plan }) {
  const query = usePaged(['awaited', id], (cursor) =>
    unwrap(api.GET('/plans/{id}/awaited', { params: { path: { id }, query: glimpse(cursor) } })),
  );
  return (
    <Card
      title="Known only after apply"
      count={awaitedCount}
      aside={<span className="muted small">Other changes rest on these values.</span>}
    >
      <Paged query={query} what="the values" empty="There are none.">
        {(values) => (
          <ul className="findings">
            {values.map((value, index) => (
              <Value key={index} {...value} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function Value({ address, attribute, usedBy, uses }: AwaitedValue) {
  return (
    <li>
      <strong className="mono">
        {address}.{attribute}
      </strong>
      {usedBy.map((use, index) => (
        <p key={index} className="row">
          <span className="muted small">used by</span>
          <span className="mono">
            {use.address}.{use.attribute}
          </span>
          {use.forcesReplacement && <Tag label="forces replacement" tone="bad" />}
        </p>
      ))}
      {uses > usedBy.length && (
        <p className="muted small">and {number(uses - usedBy.length)} more</p>
      )}
    </li>
  );
}
