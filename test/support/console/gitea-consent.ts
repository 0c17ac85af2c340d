import { HttpBrowser, locationOf } from './http-browser.js';

/** Signs in to Gitea and consents, as a person would. Gives the address that Gitea sends them back to. */
export async function consentAtGitea(
  authorizeUrl: string,
  user: { name: string; password: string },
): Promise<string> {
  const browser = new HttpBrowser();
  const login = new URL('/user/login', authorizeUrl);
  const form = await (await browser.fetch(login)).text();
  locationOf(await browser.submit(login, form, { user_name: user.name, password: user.password }));
  const asked = await browser.fetch(authorizeUrl);
  if (asked.status !== 200) return locationOf(asked);
  const grant = new URL('/login/oauth/grant', authorizeUrl);
  return locationOf(await browser.submit(grant, await asked.text(), { granted: 'true' }));
}
