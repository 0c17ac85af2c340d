import { relative, resolve, sep } from 'node:path';
import { Command, Option } from 'commander';
import { Problems } from '#config/problems';
import { UserError } from '#core/errors';
import { type ChangedProject, ProjectIndex } from '#projects/project-index';
import { directoryTree } from './repo-tools/directory-tree.js';
import { readServerView, type ServerOptions, withServerOptions } from './repo-tools/server-view.js';

interface Options extends ServerOptions {
  changed?: string[];
  format: 'text' | 'json';
}

export function projectsCommand(): Command {
  const command = new Command('projects')
    .description("list a directory's projects, or those that some changed files would plan")
    .argument('[dir]', "the repository's root", '.')
    .option('--changed <files>', 'from the root, separated by commas or lines', addFiles)
    .addOption(
      new Option('--format <format>', 'of the list').choices(['text', 'json']).default('text'),
    );
  return withServerOptions(command).action(listProjects);
}

function addFiles(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(/[,\r\n]/).flatMap((file) => file.trim() || [])];
}

function fromRoot(root: string, file: string): string {
  const segments = relative(root, resolve(root, file)).split(sep);
  if (segments[0] === '..' || segments[0] === '') {
    throw new UserError(
      `--changed names ${file}, which is no file in ${root}. Give its path from there.`,
    );
  }
  return segments.join('/');
}

async function listProjects(dir: string, options: Options): Promise<void> {
  const problems = new Problems();
  const repo = await readServerView(options, problems);
  const { baseBranch, changed } = options;
  const tree = await directoryTree(dir);
  const index = await ProjectIndex.load(tree, { baseBranch, autoplanModules: true, repo });
  const found = changed
    ? await index.findChanged(changed.map((file) => fromRoot(dir, file)))
    : index.findAll();
  for (const warning of [...problems.warnings, ...index.warnings]) console.error(warning);
  if (index.onOtherBranches > 0) {
    console.error(
      `Left out: ${index.onOtherBranches} whose \`branch\` does not match ${baseBranch}. Choose with --base-branch.`,
    );
  }
  const rows = found.map(toRow);
  console.log(options.format === 'json' ? JSON.stringify(rows, null, 2) : table(rows));
}

function toRow({ project: { name, dir, workspace, autoplan }, reason }: ChangedProject) {
  return { name, dir, workspace, reason: autoplan ? reason : `${reason}; autoplan is off` };
}

function table(rows: ReturnType<typeof toRow>[]): string {
  if (rows.length === 0) return 'No projects.';
  const lines = [
    ['NAME', 'DIR', 'WORKSPACE', 'REASON'],
    ...rows.map(({ name, dir, workspace, reason }) => [name ?? '-', dir, workspace, reason]),
  ];
  const widths = [0, 1, 2].map((at) => Math.max(...lines.map((cells) => cells[at]!.length)));
  return lines
    .map((cells) => cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  '))
    .join('\n');
}
