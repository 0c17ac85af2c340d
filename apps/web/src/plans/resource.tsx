import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { ResourceChange } from '../api/types';
import { plural } from '../text/format';
import { ChangeSign } from '../ui/tag';
import { AttributeTable } from './attribute-table';

export function Resource({
  resource,
  startOpen,
}: {
  resource: ResourceChange;
  startOpen: boolean;
}) {
  const { address, action, note, attributes, attributesOmitted } = resource;
  const [open, setOpen] = useState(startOpen);
  const forcing = attributes.filter((one) => one.forcesReplacement).map(({ path }) => path);
  return (
    <div className="resource">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight size={15} className="chevron" />
        <ChangeSign action={action} />
        <span className="facts">
          <span className="mono address">{address}</span>
          <span className="muted small">
            {forcing.length > 0 ? `forced by ${forcing.join(', ')}` : note}
          </span>
        </span>
      </button>
      {open && (
        <div className="resource-body">
          {attributes.length > 0 ? (
            <AttributeTable kind="Attribute" attributes={attributes} />
          ) : (
            <p className="muted small">No attributes to show.</p>
          )}
          {attributesOmitted > 0 && (
            <p className="muted small">
              The raw output has {plural(attributesOmitted, 'more attribute')}.
            </p>
          )}
        </div>
      )}
    </div>
  );
}
