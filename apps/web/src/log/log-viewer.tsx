import { ActionIcon, Switch } from '@mantine/core';
import { ChevronDown, ChevronUp } from 'lucide-react';
import { useDeferredValue, useMemo, useState } from 'react';
import { number, plural } from '../text/format';
import { Empty } from '../ui/card';
import { SearchInput } from '../ui/search-input';
import { LogLines } from './log-lines';
import { findLines } from './search';
import './log.css';

interface Props {
  name: 'log' | 'output';
  lines: string[];
  /** More than there are `lines` while the rest is loading. */
  total?: number;
  startAtEnd: boolean;
  empty: string;
}

export function LogViewer({ name, lines, total = lines.length, startAtEnd, empty }: Props) {
  const [follow, setFollow] = useState(startAtEnd);
  const [text, setText] = useState('');
  const [steps, setSteps] = useState(0);
  const search = useDeferredValue(text);
  const matches = useMemo(() => findLines(lines, search), [lines, search]);
  if (lines.length === 0) return <Empty>{empty}</Empty>;

  const position = Math.min(steps, matches.length - 1);
  const step = (by: number) => {
    setFollow(false);
    if (matches.length > 0) setSteps((position + by + matches.length) % matches.length);
  };
  return (
    <>
      <div className="toolbar row">
        <SearchInput
          label={`Search the ${name}`}
          value={text}
          onChange={(next) => {
            setText(next);
            setSteps(0);
            setFollow(false);
          }}
          onKeyDown={({ key, shiftKey }) => key === 'Enter' && step(shiftKey ? -1 : 1)}
        />
        {matches.length > 0 && (
          <ActionIcon.Group>
            <ActionIcon
              variant="default"
              size={30}
              aria-label="Previous match"
              onClick={() => step(-1)}
            >
              <ChevronUp size={15} />
            </ActionIcon>
            <ActionIcon variant="default" size={30} aria-label="Next match" onClick={() => step(1)}>
              <ChevronDown size={15} />
            </ActionIcon>
          </ActionIcon.Group>
        )}
        <span className="muted small" role="status">
          {search &&
            (matches.length > 0
              ? `${number(position + 1)} of ${number(matches.length)}`
              : 'No match')}
        </span>
        <span className="muted small push">
          {lines.length < total && `${number(lines.length)} of `}
          {plural(total, 'line')}
        </span>
        {name === 'log' && (
          <Switch
            size="xs"
            label="Follow"
            checked={follow}
            onChange={(event) => setFollow(event.currentTarget.checked)}
          />
        )}
      </div>
      <LogLines
        label={name === 'log' ? 'Log' : 'Output'}
        lines={lines}
        search={search}
        current={matches[position]}
        follow={follow}
        onFollow={setFollow}
      />
    </>
  );
}
