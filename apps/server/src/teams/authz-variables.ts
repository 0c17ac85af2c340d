import { commentArgsVariable } from '#core/comment/comment-args';
import type { ProjectRef } from '#core/project';
import { ownerAndName } from '#core/repo-name';
import type { Pull } from '#forge/forge';

interface Asked {
  /** `owner/name` */
  repo: string;
  user: string;
  command: string;
  args: readonly string[];
}

/** Atlantis's variables for `team_authz`. Those of the pull come only with a project. */
export function authzVariables(
  { repo, user, command, args }: Asked,
  about?: { pull: Pull; project: ProjectRef },
): Record<string, string> {
  const { owner: baseOwner, name: baseName } = ownerAndName(repo);
  const { owner: headOwner, name: headName } = ownerAndName(about?.pull.headRepo ?? '');
  return {
    BASE_REPO_OWNER: baseOwner,
    BASE_REPO_NAME: baseName,
    USER_NAME: user,
    COMMAND_NAME: command,
    COMMENT_ARGS: commentArgsVariable(args),
    BASE_BRANCH_NAME: about?.pull.baseBranch ?? '',
    HEAD_BRANCH_NAME: about?.pull.headBranch ?? '',
    HEAD_COMMIT: about?.pull.headSha ?? '',
    HEAD_REPO_OWNER: headOwner,
    HEAD_REPO_NAME: headName,
    PULL_AUTHOR: about?.pull.author ?? '',
    PULL_NUM: String(about?.pull.number ?? ''),
    PULL_URL: about?.pull.url ?? '',
    PROJECT_NAME: about?.project.name ?? '',
    REPO_REL_PATH: about?.project.dir ?? '',
    WORKSPACE: about?.project.workspace ?? '',
    // The server has no checkout.
    REPO_ROOT: '',
  };
}
