import type { ApiClient } from '../console/api-client.js';
import { eventually } from './eventually.js';

/** Reads `path` until its body passes the test. */
export function when(api: ApiClient, path: string, test: (body: any) => unknown): Promise<any> {
  let last;
  return eventually(
    async () => {
      last = await api.get(path);
      return last.status === 200 && test(last.body) ? last.body : null;
    },
    () => `${path} is ${last.text}`,
  );
}

/** One project on the drift page, as one person sees it. */
export class WatchedProject {
  private constructor(
    private readonly api: ApiClient,
    readonly id: string,
  ) {}

  static async find(api: ApiClient, dir: string): Promise<WatchedProject> {
    const isIt = ({ project }) => project?.dir === dir;
    const { items } = await when(api, 'drift/projects', (page) => page.items.some(isIt));
    return new WatchedProject(api, items.find(isIt).id);
  }

  /** Gives the latest check, once that is another than `earlier`. */
  async checkAfter(earlier?: { id: string }) {
    const { latest } = await when(
      this.api,
      `drift/projects/${this.id}`,
      (project) => project.latest && project.latest.id !== earlier?.id && !project.pending,
    );
    return (await this.api.get(`drift/checks/${latest.id}`)).body;
  }

  async check() {
    const { latest } = await when(this.api, `drift/projects/${this.id}`, (one) => !one.pending);
    await this.api.post(`drift/projects/${this.id}/checks`);
    return this.checkAfter(latest);
  }

  async start(check: { id: string }, kind: string) {
    const { status, body } = await this.api.post(`drift/checks/${check.id}/fixes`, { kind });
    if (status !== 200) throw new Error(`No fix was started: ${body.message}`);
    return body;
  }

  /** The fix's latest plan, once it can be approved. */
  async planOf(fix: { id: string }, notThis?: { id: string }) {
    const isNew = ({ planId }) => planId && planId !== notThis?.id;
    const { planId } = await when(this.api, `drift/fixes/${fix.id}`, isNew);
    await when(
      this.api,
      `plans/${planId}/gate`,
      (gate) => !JSON.stringify(gate).includes('"planning"'),
    );
    return (await this.api.get(`plans/${planId}`)).body;
  }

  /** How the fix ended, once its proposal has followed. */
  async endOf(fix: { id: string }): Promise<string> {
    await when(this.api, `pulls/${fix.id}`, ({ state }) => state === 'closed');
    return (await this.api.get(`drift/fixes/${fix.id}`)).body.ending;
  }
}

/** Waits for the answer to a click on a plan. */
export async function click(api: ApiClient, plan: { id: string }, verb: string, body = {}) {
  const { body: action } = await api.post(`plans/${plan.id}/${verb}`, body);
  return when(api, `actions/${action.id}`, ({ status }) => status !== 'pending');
}

/** Accepts whatever hazards the plan has. */
export async function approve(api: ApiClient, plan: { id: string }) {
  const { toAccept: accept } = (await api.get(`plans/${plan.id}/gate`)).body;
  return click(api, plan, 'approve', { accept });
}
