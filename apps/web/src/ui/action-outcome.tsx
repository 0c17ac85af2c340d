import type { ActionState } from '../api/use-action';
import { ErrorNotice, Notice } from './notice';
import { Paragraphs } from './prose';

export function ActionOutcome({ state: { request, action, error } }: { state: ActionState }) {
  if (!request) return null;
  if (!action) return <ErrorNotice title={`${request.name} failed`} error={error} />;
  const messages = <Paragraphs texts={action.messages} />;
  switch (action.status) {
    case 'refused':
      return (
        <Notice tone="bad" title={`${request.name} was refused`} role="alert">
          {messages}
        </Notice>
      );
    case 'pending':
      return (
        <Notice tone="info" title={`${request.name} is waiting`} role="status">
          It goes ahead once the forge answers and no apply runs on the pull request.
        </Notice>
      );
    case 'done':
      return (
        <Notice tone="good" title={request.done} role="status">
          {messages}
        </Notice>
      );
  }
}
