export const DIRS = ['app', 'net'];

export type Tree = Record<string, string>;

export const SHARED_MODULE = 'modules/shared/main.tf';

export const FIRST_COMMIT: Tree = {
  'README.md': '# Infrastructure\n',
  'app/main.tf': 'module "shared" {\n  source = "../modules/shared"\n}\n',
  'net/main.tf': valueFile(0),
  [SHARED_MODULE]: valueFile(0),
};

export function valueFile(value: number): string {
  return `resource "terraform_data" "v${value}" {}\n`;
}

/** A change to the inputs that changes no resource. */
export function remarkFile(value: number): string {
  return `# Remark ${value}\n`;
}

/** Each pull writes only files that bear its branch's name, so merges never conflict. */
export function ownFilesOf(tree: Tree, branch: string): Tree {
  return pick(tree, (path) => path.includes(`/${branch}.`));
}

export function inputsOf(tree: Tree, dir: string): Tree {
  return pick(tree, (path) => isIn(path, dir) || (dir === 'app' && path === SHARED_MODULE));
}

/** What the state holds once these files are applied. */
export function resourcesOf(tree: Tree, dir: string): string {
  const text = Object.values(inputsOf(tree, dir)).join('');
  return (text.match(/v\d+/g) ?? []).toSorted().join(' ');
}

export function isIn(path: string, dir: string): boolean {
  return path.startsWith(`${dir}/`);
}

export function pick(tree: Tree, wanted: (path: string) => boolean): Tree {
  return Object.fromEntries(Object.entries(tree).filter(([path]) => wanted(path)));
}
