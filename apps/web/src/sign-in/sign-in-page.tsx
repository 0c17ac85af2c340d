import { Button } from '@mantine/core';
import { useLocation } from 'react-router';
import { consoleUrl } from '../api/client';
import type { Session } from '../api/types';
import logo from '../shell/logo.svg';
import { usePageTitle } from '../ui/page-header';
import { PasswordForm } from './password-form';
import { SetUpHelp } from './set-up-help';
import './sign-in.css';

export function SignInPage({ methods }: { methods: Session['signInMethods'] }) {
  const { pathname, search } = useLocation();
  const next = pathname + search;
  const title = methods.length > 0 ? 'Sign in to Planlock' : 'Set up sign-in';
  usePageTitle(methods.length > 0 ? 'Sign in' : title);

  return (
    <main className="sign-in card stack" data-wide={methods.length === 0 || undefined}>
      <img src={logo} alt="" width={44} height={44} />
      <h1>{title}</h1>
      {methods.length === 0 ? (
        <SetUpHelp />
      ) : (
        <p className="muted">Review plans, approve them, and apply exactly what was approved.</p>
      )}
      {methods.map(({ kind, label, path }) =>
        kind === 'password' ? (
          <PasswordForm key={path} label={label} path={path} />
        ) : (
          <Button key={path} component="a" size="md" href={consoleUrl(path, { next })}>
            Sign in with {label}
          </Button>
        ),
      )}
    </main>
  );
}
