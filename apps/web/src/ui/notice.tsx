import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeError } from '../api/api-error';
import type { Tone } from '../text/statuses';

const ICONS = {
  neutral: Info,
  info: Info,
  special: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

interface Props {
  tone: Tone;
  title?: string;
  role?: 'alert' | 'status';
  children?: ReactNode;
}

export function Notice({ tone, title, role, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={role}>
      <Icon size={17} />
      <div>
        {title && <p className="notice-title">{title}</p>}
        {children}
      </div>
    </div>
  );
}

export function ErrorNotice({ title, error }: { title: string; error: Error | null }) {
  return (
    error && (
      <Notice tone="bad" title={title} role="alert">
        {describeError(error)}
      </Notice>
    )
  );
}
