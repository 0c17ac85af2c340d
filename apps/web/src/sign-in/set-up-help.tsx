import { consoleUrl } from '../api/client';

export function SetUpHelp() {
  const address = `--atlantis-url=${consoleUrl('').replace(/\/$/, '')}`;
  return (
    <>
      <p>
        Planlock is running and answers comments, but nobody can open the console yet. Start the
        server with one or more of these; <code>docs/sign-in.md</code> has the details.
      </p>
      <h2>Through your forge (recommended)</h2>
      <p>
        Register an OAuth application that calls back to{' '}
        <code>{consoleUrl('auth/github/callback')}</code>. For Gitea or GitLab, write{' '}
        <code>gitea</code> or <code>gitlab</code> in place of <code>github</code> and{' '}
        <code>gh</code>.
      </p>
      <pre>{`${address}\n--gh-oauth-client-id=ID\n--gh-oauth-client-secret=SECRET`}</pre>
      <h2>With OpenID Connect</h2>
      <p>
        Register a client that calls back to <code>{consoleUrl('auth/oidc/callback')}</code>.
      </p>
      <pre>{`${address}\n--oidc-issuer=URL\n--oidc-client-id=ID\n--oidc-client-secret=SECRET\n--oidc-user-map=EMAIL=FORGE_USER`}</pre>
      <h2>With a shared login, which can only read</h2>
      <pre>{'--web-basic-auth\n--web-password=PASSWORD'}</pre>
    </>
  );
}
