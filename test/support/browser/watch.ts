import type { BrowserContext } from 'playwright-core';

/**
 * Collects what must never happen on a page of the console. The forge's and the provider's own
 * pages, which a sign-in passes through, are not ours to judge.
 */
export async function watchForTrouble(context: BrowserContext, consoleUrl: string) {
  const { origin } = new URL(consoleUrl);
  const isOurs = (url = '') => url.startsWith(`${origin}/`);
  const trouble: string[] = [];

  await context.addInitScript(() => {
    addEventListener('securitypolicyviolation', ({ violatedDirective, blockedURI }) =>
      console.error(`CSP violation: ${violatedDirective} ${blockedURI}`),
    );
  });
  context.on('console', (message) => {
    const from = message.location().url;
    if (message.type() !== 'error' || !isOurs(message.page()?.url())) return;
    trouble.push(`Console error: ${message.text()} (${from})`);
  });
  context.on('weberror', (error) => {
    if (isOurs(error.page()?.url())) trouble.push(`Uncaught: ${error.error().stack}`);
  });
  context.on('dialog', (dialog) => {
    trouble.push(`A script opened a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  context.on('request', (request) => {
    if (request.isNavigationRequest() || !isOurs(request.frame().url())) return;
    const url = request.url();
    if (!url.startsWith(`${consoleUrl}/`)) trouble.push(`Request outside the console: ${url}`);
  });
  return trouble;
}
