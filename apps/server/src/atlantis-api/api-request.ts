import { z } from 'zod';
import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE, type ProjectSelector } from '#core/project';
import {
  dirProblem,
  normaliseDir,
  projectNameProblem,
  workspaceProblem,
} from '#core/project-names';
import type { NamedHead } from '../commands/named-head.js';

const MOST_SELECTORS = 100;

export interface ApiRequest extends NamedHead {
  /** `owner/name` */
  repo: string;
  type: string;
  /** Null if it names no pull. */
  number: number | null;
  selectors: ProjectSelector[];
}

/** Reads keys in any case, and takes null and `""` for absent, as Go's clients send them. */
function looseObject<Shape extends z.ZodRawShape>(shape: Shape) {
  const spelled = (key: string) =>
    Object.keys(shape).find((known) => known.toLowerCase() === key.toLowerCase()) ?? key;
  const respell = (value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(
          Object.entries(value)
            .filter(([, member]) => member !== null && member !== '')
            .map(([key, member]) => [spelled(key), member]),
        )
      : value;
  return z.preprocess(respell, z.strictObject(shape));
}

const checked = (problemOf: (text: string) => string | null) =>
  z.string().superRefine((text, context) => {
    const problem = problemOf(text);
    if (problem !== null) context.addIssue(problem);
  });

/** Groups may nest. A `..` could lead out of what the allow-list names. */
const REPOSITORY = /^(?!(?:.*\/)?\.\.?(?:\/|$))[\w.-]+(?:\/[\w.-]+)+$/;

const required = (what: string) => z.string(`must be given, as ${what}`).max(1024);

const body = looseObject({
  Repository: required('owner/name').regex(REPOSITORY, 'must be owner/name'),
  Ref: required("the pull request's head branch or commit"),
  Type: required('the kind of forge'),
  PR: z.int32().default(0),
  base_branch: z.string().max(1024).optional(),
  Projects: z.array(checked(projectNameProblem)).default([]),
  Paths: z
    .array(
      looseObject({
        Directory: checked(dirProblem).default('.'),
        Workspace: checked(workspaceProblem).default(DEFAULT_WORKSPACE),
        project_name: checked(projectNameProblem).optional(),
      }),
    )
    .default([]),
});

/** Throws a `UserError` that names every fault. */
export function parseApiRequest(json: unknown): ApiRequest {
  const { data, error } = body.safeParse(json);
  if (!data) {
    const faults = error.issues.map(
      ({ path, message }) => `${path.join('.') || 'The body'}: ${message}.`,
    );
    throw new UserError(faults.slice(0, MOST_SELECTORS).join(' '));
  }
  const given: ProjectSelector[] = [
    ...data.Projects.map((name) => ({ name })),
    ...data.Paths.map(({ Directory, Workspace, project_name }) =>
      project_name
        ? { name: project_name }
        : { dir: normaliseDir(Directory), workspace: Workspace },
    ),
  ];
  const selectors = [...new Map(given.map((one) => [JSON.stringify(one), one])).values()];
  if (selectors.length === 0 || selectors.length > MOST_SELECTORS)
    throw new UserError(`Name from 1 to ${MOST_SELECTORS} projects in Projects or Paths.`);
  return {
    repo: data.Repository,
    type: data.Type,
    number: data.PR > 0 ? data.PR : null,
    ref: data.Ref,
    baseBranch: data.base_branch ?? null,
    selectors,
  };
}
