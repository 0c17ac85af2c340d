import { ActionIcon } from '@mantine/core';
import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import type { AuditEvent } from '../api/types';
import { exactTime } from '../text/format';
import { applyStoryPath, planPath } from '../text/paths';
import { Definitions } from '../ui/definitions';
import { Tag } from '../ui/tag';
import { describeSubject, outcomeTone, storyOf } from './event-words';

export function EventTable({
  events,
  linkStories = false,
}: {
  events: AuditEvent[];
  linkStories?: boolean;
}) {
  return (
    <table className="events" aria-label="Audit events">
      <thead>
        <tr>
          <th scope="col">
            <span className="unseen">Details</span>
          </th>
          {['Time', 'Actor', 'Action', 'Outcome', 'Subject'].map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {events.map((event) => (
          <Row key={event.seq} event={event} story={linkStories ? storyOf(event) : undefined} />
        ))}
      </tbody>
    </table>
  );
}

function Row({ event, story }: { event: AuditEvent; story: string | undefined }) {
  const [open, setOpen] = useState(false);
  const { seq, time, actor, source, action, outcome, subject, details } = event;
  return (
    <>
      <tr className="event">
        <td>
          <ActionIcon
            variant="subtle"
            color="gray"
            size={24}
            aria-label={`Details of event ${seq}`}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <ChevronRight size={15} className="chevron" />
          </ActionIcon>
        </td>
        <td className="muted">
          <time dateTime={time} title={time}>
            {exactTime(time)}
          </time>
        </td>
        <td>
          <strong>{actor}</strong> <span className="muted">via {source}</span>
        </td>
        <td className="mono">{action}</td>
        <td>
          <Tag label={outcome} tone={outcomeTone(outcome)} />
        </td>
        <td>
          {describeSubject(subject)}{' '}
          {story && (
            <Link className="story-link" to={applyStoryPath(story)}>
              Whole story
            </Link>
          )}
        </td>
      </tr>
      {open && (
        <tr className="event-details">
          <td colSpan={6}>
            <Definitions
              of={{
                Event: `Number ${seq}, at ${time}`,
                Hash: <code>{event.hash}</code>,
                Commit: subject.commit && <code>{subject.commit}</code>,
                Plan: subject.plan && <Link to={planPath(subject.plan)}>{subject.plan}</Link>,
                Run: subject.run && <code>{subject.run}</code>,
                Details: details && <pre>{JSON.stringify(details, null, 2)}</pre>,
              }}
            />
          </td>
        </tr>
      )}
    </>
  );
}
