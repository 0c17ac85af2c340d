import type { Delivery, Hook, HookFacts } from '#forge/inspector';
import type { Arrival } from '#server/inspect-data';
import { DAY_MS, failure, listed, ok, orElse, shownTime, unchecked, warning } from '../finding.js';
import type { Verdict } from '../finding.js';

const RECENT_MS = 7 * DAY_MS;
const KIND_WORDS = {
  branch: 'pushes',
  pull: 'pull requests',
  comment: 'comments',
  queue: 'merge groups',
  checks: 'pipelines',
};

/** Without a user, a password or a query, any of which may be a secret. */
function addressOf(url: string): string {
  const parsed = URL.parse(url);
  return parsed ? parsed.origin + parsed.pathname.replace(/\/+$/, '') : '';
}

/** Without a public address, any hook that could be a Planlock's is taken for ours. */
export function isOurHook(url: string, publicUrl: string | null): boolean {
  const address = addressOf(url);
  return publicUrl ? address === addressOf(`${publicUrl}/events`) : address.endsWith('/events');
}

/** Several hooks may share the events between them. */
function faultsOf(active: Hook[]): Verdict[] {
  const faults: Verdict[] = [];
  const missing = (active[0]?.missingEvents ?? []).filter((event) =>
    active.every(({ missingEvents }) => missingEvents.includes(event)),
  );
  if (missing.length > 0) {
    faults.push(failure(`The webhook lacks the events ${listed(missing)}.`, 'Add them to it.'));
  }
  if (active.every(({ polledEvents }) => polledEvents?.length)) {
    const message = `The webhook lacks ${listed(active.flatMap((hook) => hook.polledEvents ?? []))}, so the server waits for its next poll.`;
    faults.push(warning(message, 'Add that event, if the forge offers it for this webhook.'));
  }
  if (active.some(({ hasUsableFormat }) => !hasUsableFormat)) {
    const remedy = "Use the forge's own type of webhook, with JSON and without a template.";
    faults.push(failure('The server cannot read what the webhook sends.', remedy));
  }
  if (active.every(({ branchFilter }) => branchFilter !== null)) {
    const message = `The webhook reports only the branches ${active[0]?.branchFilter}, so the server may not learn who pushed to a pull request.`;
    faults.push(warning(message, 'Remove its branch filter.'));
  }
  if (active.some(({ verifiesTls, url }) => !verifiesTls && url.startsWith('https:'))) {
    faults.push(warning("The webhook does not verify the server's certificate.", 'Turn that on.'));
  }
  return faults;
}

function judgeAbsence({ hooks, hidden }: HookFacts, wanted: string, arrives: boolean): Verdict {
  const others = hooks.filter(({ url }) => isOurHook(url, null)).map(({ url }) => addressOf(url));
  const hint = others.length > 0 ? ` There is one for ${listed(others)}.` : '';
  const message = `No webhook that the bot can see points at ${wanted}.${hint}`;
  const remedy = 'Add one as docs/forges describes, or correct its address or --atlantis-url.';
  if (hidden.length > 0 && others.length === 0) {
    const reason = `The bot may not list the webhooks of ${hidden.join(' or ')}.`;
    return unchecked(reason, `See for yourself that an active one points at ${wanted}.`);
  }
  if (arrives) return warning(`${message} Yet webhooks have arrived in the last day.`, remedy);
  if (hidden.length === 0) return failure(message, remedy);
  return warning(`${message} It may not list those of ${hidden.join(' or ')}.`, remedy);
}

export function judgeHooks(
  facts: HookFacts,
  { publicUrl, arrivals, now }: { publicUrl: string | null; arrivals: Arrival[]; now: number },
): Verdict[] {
  const wanted = `${publicUrl ?? "the server's "}/events`;
  const ours = facts.hooks.filter(({ url }) => isOurHook(url, publicUrl));
  const arrives = arrivals.some(({ at }) => now - at < DAY_MS);
  if (ours.length === 0) return [judgeAbsence(facts, wanted, arrives)];
  const active = ours.filter(({ isActive }) => isActive);
  if (active.length === 0) {
    const remedy =
      'Turn it on. If the forge disabled it after failures, send a test that succeeds.';
    return [failure('The webhook is switched off.', remedy)];
  }
  const faults = faultsOf(active);
  if (publicUrl === null) {
    const reason = `Whether ${listed(active.map(({ url }) => addressOf(url)))} is this server is unknown.`;
    faults.push(unchecked(reason, 'Give --atlantis-url.'));
  }
  return orElse(faults, `A webhook with the needed events points at ${wanted}.`);
}

function remedyFor(status: number): string {
  if (status === 400) return "Give the webhook the server's webhook secret. Its log has the cause.";
  if (status === 403) return 'Restart the server with the repository on --repo-allowlist.';
  return 'Check that the server is running, and that the forge can reach it at that address.';
}

function judgeSent(latest: Delivery, all: Delivery[], now: number): Verdict {
  const hasFailed = ({ status }: Delivery) => status < 200 || status >= 300;
  const when = shownTime(latest.at);
  if (hasFailed(latest)) {
    const answer = latest.status === 0 ? 'no answer' : `the answer ${latest.status}`;
    return failure(`The last delivery, on ${when}, got ${answer}.`, remedyFor(latest.status));
  }
  const failed = all.filter((one) => hasFailed(one) && now - one.at < DAY_MS);
  if (!failed[0]) return ok(`The last delivery, on ${when}, succeeded.`);
  const message = `The last delivery succeeded. Failed in the last day: ${failed.length}.`;
  return warning(message, remedyFor(failed[0].status));
}

/** `arrivals` are the server's own records, newest first; null before its first start. */
export function judgeDeliveries(ours: Hook[], arrivals: Arrival[] | null, now: number): Verdict {
  const sent = ours
    .filter(({ isActive }) => isActive)
    .flatMap(({ deliveries }) => deliveries ?? [])
    .toSorted((a, b) => b.at - a.at);
  if (sent[0]) return judgeSent(sent[0], sent, now);
  const remedy =
    "Comment on a pull request, and run this again. If nothing arrives, read the forge's list of deliveries: 400 usually means that the webhook has another secret than the server.";
  if (arrivals === null) return unchecked('No server has run on this data yet.', remedy);
  const [latest] = arrivals;
  if (!latest) return warning('The server has accepted no webhook in the last 30 days.', remedy);
  const message = `The server last accepted a webhook on ${shownTime(latest.at)}.`;
  if (now - latest.at > RECENT_MS) return warning(message, remedy);
  return ok(`${message} It has had: ${listed(arrivals.map(({ kind }) => KIND_WORDS[kind]))}.`);
}
