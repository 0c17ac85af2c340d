import { type Entry, MergeQueue } from '../github/merge-queue.js';
import { type Pull, tipOf } from '../github/model.js';
import type { Activity } from './activity.js';
import { carJson, pipelineHook } from './json.js';
import type { GitlabSite, Pipeline } from './site.js';

/** A queue whose commits each get a pipeline, and are merged as new commits. */
export class MergeTrain extends MergeQueue {
  private readonly cars = new Map<Entry, { id: number; pipeline: Pipeline }>();

  constructor(
    private readonly gitlab: { site: GitlabSite; activity: Activity },
    ...queue: ConstructorParameters<typeof MergeQueue>
  ) {
    super(...queue);
  }

  pipelineOf(number: number): Pipeline {
    return this.cars.get(this.entryOf(number)!)!.pipeline;
  }

  carsJson() {
    return this.entries
      .filter((entry) => this.cars.has(entry))
      .map((entry) => carJson(this.gitlab.site, entry.pull, this.cars.get(entry)));
  }

  protected override land({ pull }: Entry): Promise<string> {
    return this.commit(pull, tipOf(this.repo, this.branch)!);
  }

  protected override refOf({ number }: Pull): string {
    return `refs/merge-requests/${number}/train`;
  }

  protected override async announce(entry: Entry, action: string): Promise<void> {
    if (action !== 'checks_requested') return;
    const { site, activity } = this.gitlab;
    const { sha, ref } = entry.commit!;
    const source = 'merge_request_event';
    const pipeline = site.addPipeline({ repo: this.repo, sha, ref, source, trainOf: entry.pull });
    this.cars.set(entry, { id: this.cars.get(entry)?.id ?? this.site.nextId(), pipeline });
    await activity.deliver(pipelineHook(site, entry.pull, pipeline, 'pending'), 'pipeline');
  }
}
