import type { Value } from '../api/types';
import { Shown } from '../plans/attribute-table';
import { CHANGES } from '../text/changes';
import { plural } from '../text/format';
import { CopyText } from '../ui/copy-text';
import { PullLink } from '../ui/links';
import { Paragraphs } from '../ui/prose';
import { Tag } from '../ui/tag';
import { editsFor, type Edit } from './edits';
import type { DriftFinding } from './types';
import { CAUSES } from './words';

const COLUMNS = [
  ['recorded', 'In the state'],
  ['actual', 'Found'],
  ['configured', 'After an apply'],
] as const;

export function Finding({ finding }: { finding: DriftFinding }) {
  const { accept, ignore } = editsFor(finding);
  return (
    <li className="finding stack">
      <div className="row">
        <h3>{finding.address}</h3>
        <Tag {...CAUSES[finding.cause]} />
      </div>
      <p className="muted">
        <Explanation finding={finding} />
      </p>
      {finding.attributes.length > 0 && <Attributes finding={finding} />}
      {finding.attributesOmitted > 0 && (
        <p className="muted small">And {plural(finding.attributesOmitted, 'more attribute')}.</p>
      )}
      {accept && <EditPanel title="Accept it in the code" edit={accept} />}
      {ignore && <EditPanel title="Ignore it from now on" edit={ignore} />}
    </li>
  );
}

function Explanation({
  finding: { cause, gone, action, follows, pull },
}: {
  finding: DriftFinding;
}) {
  const effect = action ? `A revert would ${CHANGES[action].verb.toLowerCase()} it.` : '';
  const what = `It was ${gone ? 'deleted' : 'changed'} outside Terraform`;
  if (pull) {
    return (
      <>
        <PullLink pull={pull} /> has applied this, and is not merged yet. A revert would undo it.
      </>
    );
  }
  if (follows) {
    return (
      <>
        It changes only because <code>{follows}</code> does. {effect}
      </>
    );
  }
  if (cause === 'unrecorded') return `${what}, and an apply would leave it so. Record it.`;
  return cause === 'outside'
    ? `${what}. ${effect}`
    : `The code is ahead of the last apply. ${effect}`;
}

function Attributes({ finding }: { finding: DriftFinding }) {
  const isByHand = finding.cause === 'outside';
  return (
    <table className="attributes">
      <thead>
        <tr>
          <th scope="col">Attribute</th>
          {COLUMNS.map(([key, title]) => (
            <th key={key} scope="col">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {finding.attributes.map((attribute, index) => (
          <tr key={index}>
            <th scope="row">{attribute.path}</th>
            {COLUMNS.map(([key, title]) => (
              <td
                key={key}
                data-column={title}
                className={isByHand && key === 'actual' ? 'found' : undefined}
              >
                <Cell value={attribute[key]} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Cell({ value }: { value: Value }) {
  return value.kind === 'absent' ? <span className="no-value">none</span> : <Shown value={value} />;
}

function EditPanel({ title, edit: { instruction, code, notes } }: { title: string; edit: Edit }) {
  return (
    <details>
      <summary>{title}</summary>
      <div className="stack">
        <Paragraphs texts={[[instruction, ...notes].join(' ')]} />
        {code && <pre>{code}</pre>}
        {code && (
          <div>
            <CopyText size="xs" text={code} />
          </div>
        )}
      </div>
    </details>
  );
}
