import { DemoPull } from './demo-pull.js';
import type { Scene } from './scene.js';

export const PROJECTS = ['network', 'data', 'app'];

/** Opens the pull that changes the shared module, and waits until its plans can be approved. */
export async function openFirstPull(scene: Scene): Promise<DemoPull> {
  const pull = await DemoPull.open(scene, 'tag-owner');
  await pull.expectComment(`## Plan for ${PROJECTS.length} projects`, 'get an approval');
  await pull.expectStatus('atlantis/plan', 'success');
  return pull;
}
