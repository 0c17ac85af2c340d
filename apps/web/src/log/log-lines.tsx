import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useLayoutEffect, useRef, type UIEvent } from 'react';
import { lineKind } from './line-kind';
import { splitAtMatches } from './search';

/** Lines do not wrap, so that none has to be measured. The style sheet has the same number. */
const LINE_HEIGHT = 20;

interface Props {
  label: string;
  lines: string[];
  search: string;
  /** The line of the match to show. */
  current: number | undefined;
  follow: boolean;
  onFollow: (follow: boolean) => void;
}

export function LogLines({ label, lines, search, current, follow, onFollow }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const virtual = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 40,
  });

  useLayoutEffect(() => {
    if (follow) scroller.current?.scrollTo({ top: lines.length * LINE_HEIGHT });
  }, [follow, lines]);

  useEffect(() => {
    if (current !== undefined) virtual.scrollToIndex(current, { align: 'center' });
  }, [current, virtual]);

  const leaveEndOnScrollUp = ({ currentTarget: box }: UIEvent) => {
    const fromEnd = box.scrollHeight - box.clientHeight - box.scrollTop;
    if (box.scrollTop < lastTop.current && fromEnd > LINE_HEIGHT) onFollow(false);
    lastTop.current = box.scrollTop;
  };

  const items = virtual.getVirtualItems();
  const extent = {
    height: virtual.getTotalSize(),
    paddingTop: items[0]?.start,
    '--digits': String(lines.length).length,
  };
  return (
    // Not announced, as scrolling adds lines too; focusable, so that the keyboard can scroll it.
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex
    <div
      className="log"
      role="log"
      aria-live="off"
      aria-label={label}
      tabIndex={0}
      ref={scroller}
      onScroll={leaveEndOnScrollUp}
    >
      <div style={extent}>
        {items.map(({ index }) => {
          const line = lines[index] ?? '';
          return (
            <div
              key={index}
              data-line={index + 1}
              data-kind={lineKind(line)}
              aria-current={index === current || undefined}
            >
              {splitAtMatches(line, search).map((part, at) =>
                at % 2 === 1 ? <mark key={at}>{part}</mark> : part,
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}
