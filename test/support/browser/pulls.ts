import { planned } from '../e2e/conversation.js';
import type { Files, ForgeRig } from '../forge/index.js';

/** The address of the console's page that a comment links to. */
export function linkIn(comment: string, page: 'plans' | 'runs'): string {
  const [address] = new RegExp(`http://[^\\s()]+/${page}/[\\w-]+`).exec(comment) ?? [];
  if (!address) throw new Error(`No link to ${page} in:\n${comment}`);
  return address;
}

/** A pull of alice's in a new repository, with its plan published. */
export async function plannedPull(forge: ForgeRig, files: Files, branch?: string) {
  const repo = await forge.createRepo();
  const pull = await repo.openPull({ files, branch });
  return { repo, pull, planUrl: linkIn(await planned(pull), 'plans') };
}

/** A resource that runs these commands, in order, while it is created. */
export function resourceRunning(name: string, ...commands: string[]): string {
  const provisioners = commands.map(
    (command) => `  provisioner "local-exec" {\n    command = ${JSON.stringify(command)}\n  }\n`,
  );
  return `resource "terraform_data" "${name}" {\n${provisioners.join('')}}\n`;
}
