import { api, byId, unwrap } from '../api/client';
import { refreshAll } from '../api/query-client';
import type { Token } from '../api/types';
import { usePaged } from '../api/use-paged';
import { Card } from '../ui/card';
import { ConfirmButton } from '../ui/confirm-button';
import { Paged } from '../ui/paged';
import { Tag } from '../ui/tag';
import { Time, useNow } from '../ui/time';

export function TokenList() {
  const query = usePaged(['tokens'], (cursor) =>
    unwrap(api.GET('/tokens', { params: { query: { cursor } } })),
  );
  return (
    <Card title="Personal tokens">
      <Paged
        query={query}
        what="your tokens"
        empty="You have no tokens. With one, a script can use the API as you."
      >
        {(tokens) => (
          <ul className="rows">
            {tokens.map((token) => (
              <Row key={token.id} {...token} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function Row({ id, name, scopes, expiresAt, lastUsedAt }: Token) {
  const expired = Date.parse(expiresAt) < useNow(60_000);
  return (
    <li>
      <div className="grow">
        <p className="row">
          <strong>{name}</strong>{' '}
          {scopes.map((scope) => (
            <Tag key={scope} label={scope} tone="neutral" />
          ))}
        </p>
        <p className="facts muted small">
          <span>
            {expired ? 'expired' : 'expires'} <Time at={expiresAt} />
          </span>
          <span>
            {lastUsedAt ? (
              <>
                last used <Time at={lastUsedAt} />
              </>
            ) : (
              'never used'
            )}
          </span>
        </p>
      </div>
      <ConfirmButton
        label="Revoke"
        button={{ 'aria-label': `Revoke ${name}` }}
        title={`Revoke ${name}?`}
        confirm="Revoke token"
        danger
        onConfirm={async () => {
          await unwrap(api.DELETE('/tokens/{id}', byId(id)));
          void refreshAll();
        }}
      >
        <p>Whatever uses this token stops working at once.</p>
      </ConfirmButton>
    </li>
  );
}
