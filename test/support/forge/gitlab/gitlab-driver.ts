import { createHash } from 'node:crypto';
import type { WebhookTarget } from '../forge-rig.js';
import { forward } from '../forward.js';
import { git } from '../git.js';
import { GithubDriver } from '../github/github-driver.js';
import { sendJson, serve } from '../loopback.js';
import { Activity } from './activity.js';
import { pipelineHook } from './json.js';
import { MergeTrain } from './merge-train.js';
import { serveApi } from './rest-api.js';
import { GitlabSite } from './site.js';

/** An authorization code is `USER:CHALLENGE`, and the application's secret is `secret`. */
function serveToken(site: GitlabSite, body: Buffer, response) {
  const form = new URLSearchParams(body.toString());
  const [user, challenge] = form.get('code')!.split(':');
  const proof = createHash('sha256').update(form.get('code_verifier')!).digest('base64url');
  if (form.get('client_secret') !== 'secret' || proof !== challenge)
    return sendJson(response, 400, { error: 'invalid_grant' });
  return sendJson(response, 200, {
    access_token: site.shared.tokens.get(user),
    token_type: 'Bearer',
    scope: 'read_user',
  });
}

/** People act through the GitHub stand-in's driver. The bot meets only GitLab's API and webhooks. */
export async function startGitlabDriver(hook: WebhookTarget, pageSize: number, host: string) {
  const follower = await serve(async ({ headers }, body, response) => {
    await activity.follow(String(headers['x-github-event']), JSON.parse(body.toString()));
    response.end();
  });
  const engine: any = await GithubDriver.start({ url: follower.url, secret: 'unused' }, pageSize);
  const site = new GitlabSite(engine.site);
  const activity = new Activity(site, hook);
  const server = await serve(async (request, body, response) => {
    const { url = '/', method = 'GET', headers } = request;
    if (url.startsWith('/api/')) return serveApi({ site, engine }, request, body, response);
    if (url === '/oauth/token') return serveToken(site, body, response);
    const reply = await forward(engine.url + url, method, headers, body);
    return response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  site.url = server.url;
  site.webUrl = server.url.replace('127.0.0.1', host);

  const own = {
    url: server.url,
    gitlab: site,

    async setStatus(name, sha, { context, state, description }) {
      const repo = engine.repo(name);
      const ref = repo.pulls.find(({ headSha }) => headSha === sha)?.branch ?? 'main';
      const pipeline =
        site.headPipeline({ repo, headSha: sha }) ??
        site.addPipeline({ repo, sha, ref, source: 'push' });
      site.setJob(
        pipeline,
        context,
        { pending: 'running', failure: 'failed' }[state] ?? state,
        description,
      );
    },

    /** Starts a merged results pipeline, which runs on the head merged into the base. */
    async startPipeline(name: string, number: number) {
      const pull = engine.pull(name, number);
      const { repo, headSha } = pull;
      const base = `refs/heads/${pull.base}`;
      const tree = await git(repo.dir, ['merge-tree', '--write-tree', base, headSha]);
      const sha = await git(repo.dir, [
        'commit-tree',
        tree,
        '-p',
        base,
        '-p',
        headSha,
        '-m',
        'Merge',
      ]);
      const ref = `refs/merge-requests/${number}/merge`;
      await git(repo.dir, ['update-ref', ref, sha]);
      const pipeline = site.addPipeline({
        repo,
        sha,
        ref,
        source: 'merge_request_event',
        forHead: headSha,
      });
      await activity.deliver(pipelineHook(site, pull, pipeline, 'pending'), 'pipeline');
      return pipeline;
    },

    /** Runs the source branch's pipeline again. */
    async startBranchPipeline(name: string, number: number) {
      const pull = engine.pull(name, number);
      const { repo, headSha: sha, branch: ref } = pull;
      const pipeline = site.addPipeline({ repo, sha, ref, source: 'web' });
      await activity.deliver(pipelineHook(site, pull, pipeline, 'pending'), 'pipeline');
      return pipeline;
    },

    requireQueue(name: string, branch: string, options?) {
      const queue = [engine.site, engine.activity, engine.repo(name), branch, options] as const;
      return new MergeTrain({ site, activity }, ...queue);
    },

    /** Takes an approval back, or asks for a new review after a request for changes. */
    async dismiss(name, number, id) {
      const pull = engine.pull(name, number);
      const { author } = pull.reviews.find((review) => review.id === id);
      site.of(pull).approvals.delete(author);
      site.of(pull).reviewerStates.set(author, 'unreviewed');
      await engine.dismiss(name, number, id);
    },

    async isFolded(name, id) {
      const comments = engine.repo(name).pulls.flatMap((pull) => pull.comments);
      return comments.find((comment) => comment.id === id).body.startsWith('<details');
    },

    async stop() {
      await engine.stop();
      await Promise.all([server.close(), follower.close()]);
    },
  };
  return Object.setPrototypeOf(own, engine) as typeof own & GithubDriver;
}
