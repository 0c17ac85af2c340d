import { inlineCode } from '#core/comment/inline-code';
import { didYouMean } from '#core/suggest';
import type { Problems } from '../problems.js';
import type { DeclaredProject } from './declared-project.js';

/** A suggestion compares a name with every other, which is too slow to do for thousands. */
const MAX_SUGGESTIONS = 3;

/** Not an error, since generators leave such names in files that Atlantis accepts. */
export function warnOfUnknownDependencies(projects: DeclaredProject[], problems: Problems): void {
  const names = new Set(projects.flatMap((project) => project.name ?? []));
  let suggestions = 0;
  for (const project of projects) {
    for (const name of project.dependsOn.filter((dependency) => !names.has(dependency))) {
      const candidates = suggestions++ < MAX_SUGGESTIONS ? names : [];
      const remedy = didYouMean(name, candidates, 'Give a project that `name`.');
      problems.warn(
        project.where,
        `\`depends_on\` names ${inlineCode(name)}, which is not a project, so nothing waits for it. ${remedy}`,
      );
    }
  }
}

function checkUnique(projects: DeclaredProject[], problems: Problems): void {
  const names = new Set<string>();
  const places = new Set<string>();
  for (const { name, dir, workspace, where } of projects) {
    const place = `${dir}\0${workspace}`;
    if (name === null && places.has(place)) {
      problems.add(where, 'An earlier project has this `dir` and `workspace`. Give each a `name`.');
    }
    if (name !== null && names.has(name)) {
      problems.add(where, `An earlier project is also named ${inlineCode(name)}. Rename one.`);
    }
    places.add(place);
    if (name !== null) names.add(name);
  }
}

function checkNoCycle(projects: DeclaredProject[], problems: Problems): void {
  const byName = new Map(projects.map((project) => [project.name, project]));
  const states = new Map<DeclaredProject, 'on-trail' | 'done'>();
  for (const start of projects) {
    if (states.has(start)) continue;
    states.set(start, 'on-trail');
    const trail = [{ project: start, next: 0 }];
    for (let top = trail.at(-1); top !== undefined; top = trail.at(-1)) {
      const name = top.project.dependsOn[top.next++];
      if (name === undefined) {
        states.set(top.project, 'done');
        trail.pop();
        continue;
      }
      const project = byName.get(name);
      if (project === undefined || states.get(project) === 'done') continue;
      if (states.has(project)) {
        const names = trail.map((step) => step.project.name);
        const cycle = inlineCode([...names.slice(names.indexOf(name)), name].join(' → '));
        problems.add(project.where, `\`depends_on\` forms a cycle, ${cycle}. Remove one link.`);
        return;
      }
      states.set(project, 'on-trail');
      trail.push({ project, next: 0 });
    }
  }
}

/** For projects that exist on the same base branch. */
export function checkCoexistence(projects: DeclaredProject[], problems: Problems): void {
  checkUnique(projects, problems);
  checkNoCycle(projects, problems);
}
