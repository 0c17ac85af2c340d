import { Button } from '@mantine/core';
import { ExternalLink, GitCommitHorizontal } from 'lucide-react';
import { Link } from 'react-router';
import type { PullRef } from '../api/types';
import { repoName, shortSha } from '../text/format';
import { pullPath, webUrl } from '../text/paths';

export function PullLink({ pull }: { pull: PullRef }) {
  return (
    <Link to={pullPath(pull.id)}>
      #{pull.number} {pull.title}
    </Link>
  );
}

export function pullCrumb({ id, repo, number }: PullRef) {
  return { label: `${repoName(repo)} #${number}`, to: pullPath(id) };
}

export function ForgeLink({ pull }: { pull: PullRef }) {
  const href = webUrl(pull.url);
  if (!href) return null;
  return (
    <Button
      component="a"
      href={href}
      rel="noreferrer"
      size="xs"
      variant="default"
      rightSection={<ExternalLink size={13} />}
    >
      Open pull request
    </Button>
  );
}

export function Commit({ sha }: { sha: string }) {
  return (
    <span className="commit" title={sha}>
      <GitCommitHorizontal size={15} />
      {shortSha(sha)}
    </span>
  );
}
