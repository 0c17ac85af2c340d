import { Snowflake } from 'lucide-react';
import { api, unwrap } from '../api/client';
import { refreshAll } from '../api/query-client';
import { ConfirmButton } from '../ui/confirm-button';
import { useFreeze } from './use-freeze';

export function FreezeButton() {
  const frozen = useFreeze();
  if (frozen === undefined) return null;
  const verb = frozen ? 'Unfreeze' : 'Freeze';
  return (
    <ConfirmButton
      label={`${verb} applies`}
      button={{ leftSection: <Snowflake size={14} /> }}
      title={`${verb} all applies?`}
      confirm={verb}
      withReason
      onConfirm={async (reason) => {
        await unwrap(api.PUT('/freeze', { body: { frozen: !frozen, reason } }));
        void refreshAll();
      }}
    >
      <p>
        {frozen
          ? 'Approved plans can be applied again. Nothing is applied by itself.'
          : 'No apply starts in any repository until an admin lifts the freeze. Those that are running finish, and planning goes on.'}
      </p>
    </ConfirmButton>
  );
}
