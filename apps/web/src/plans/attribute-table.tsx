import { ArrowRight, CircleDashed, EyeOff } from 'lucide-react';
import type { AttributeChange, Value } from '../api/types';
import { Tag } from '../ui/tag';

export function AttributeTable({
  kind,
  attributes,
}: {
  kind: string;
  attributes: AttributeChange[];
}) {
  return (
    <table className="attributes">
      <thead className="unseen">
        <tr>
          <th scope="col">{kind}</th>
          <th scope="col">Change</th>
        </tr>
      </thead>
      <tbody>
        {attributes
          .toSorted((a, b) => Number(b.forcesReplacement) - Number(a.forcesReplacement))
          .map(({ path, before, after, forcesReplacement }, index) => (
            <tr key={index}>
              <th scope="row">{path}</th>
              <td>
                <div className="row">
                  {before.kind !== 'absent' && (
                    <del>
                      <Shown value={before} />
                    </del>
                  )}
                  {before.kind !== 'absent' && after.kind !== 'absent' && (
                    <ArrowRight size={13} role="img" aria-label="becomes" />
                  )}
                  {after.kind !== 'absent' && (
                    <ins>
                      <Shown value={after} />
                    </ins>
                  )}
                  {forcesReplacement && <Tag label="forces replacement" tone="bad" />}
                </div>
              </td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}

export function Shown({ value }: { value: Value }) {
  if (value.kind === 'known') return <span className="value">{value.text}</span>;
  return value.kind === 'sensitive' ? (
    <span className="no-value">
      <EyeOff size={12} /> sensitive value
    </span>
  ) : (
    <span className="no-value">
      <CircleDashed size={12} /> known after apply
    </span>
  );
}
