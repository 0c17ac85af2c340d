import { useEffect, useRef } from 'react';
import { Outlet, ScrollRestoration, useLocation } from 'react-router';
import { useMay, useSession } from '../api/session';
import { FreezeBanner } from '../locks/freeze-banner';
import { SignInPage } from '../sign-in/sign-in-page';
import { Loaded } from '../ui/loaded';
import { ConnectionBanner } from './connection-banner';
import { Header } from './header';
import './shell.css';

export function Shell() {
  const session = useSession();
  if (!session.data) {
    return (
      <main className="page">
        <Loaded query={session} what="Planlock">
          {() => null}
        </Loaded>
      </main>
    );
  }
  const { user, signInMethods } = session.data;
  return user ? <SignedIn name={user.name} /> : <SignInPage methods={signInMethods} />;
}

function SignedIn({ name }: { name: string }) {
  const { pathname } = useLocation();
  const mayRead = useMay('read');
  const main = useRef<HTMLElement>(null);
  const firstPath = useRef<string | null>(pathname);

  // After a page load the browser starts from the top; after a link, nothing would move the focus.
  useEffect(() => {
    if (pathname === firstPath.current) return;
    firstPath.current = null;
    main.current?.focus({ preventScroll: true });
  }, [pathname]);

  return (
    <>
      <header>
        <button type="button" className="skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <Header name={name} />
        <ConnectionBanner />
        {mayRead && <FreezeBanner />}
      </header>
      {/* The key keeps one plan's ticks and open dialogs from reaching another. */}
      <main className="page" ref={main} tabIndex={-1}>
        <Outlet key={pathname} />
      </main>
      <ScrollRestoration />
    </>
  );
}
