import { useSession } from '../api/session';
import { Definitions } from '../ui/definitions';
import { Notice } from '../ui/notice';
import { PageHeader } from '../ui/page-header';
import { Person } from '../ui/person';
import { Tag } from '../ui/tag';
import { NewToken } from './new-token';
import { TokenList } from './token-list';

const VIA = {
  forge: 'The forge',
  oidc: 'Single sign-on',
  'shared-login': 'The shared login',
  token: 'A personal token',
  'api-secret': 'The API secret',
};

export function AccountPage() {
  const user = useSession().data?.user;
  if (!user) return null;
  return (
    <>
      <PageHeader title="Account" />
      <div className="card">
        <Definitions
          of={{
            Name: <Person name={user.name} />,
            'Signed in through': VIA[user.via],
            Roles:
              user.roles.length > 0 ? (
                <span className="row">
                  {user.roles.map((role) => (
                    <Tag key={role} label={role} tone="info" />
                  ))}
                </span>
              ) : (
                'None'
              ),
          }}
        />
      </div>
      {user.permissions.includes('account') ? (
        <>
          <TokenList />
          <NewToken permissions={user.permissions} />
        </>
      ) : (
        <Notice tone="info">
          Personal tokens belong to a person. Sign in as yourself to make one.
        </Notice>
      )}
    </>
  );
}
