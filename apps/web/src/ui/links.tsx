import { Button } from '@mantine/core';
import { ExternalLink, GitCommitHorizontal } from 'lucide-react';
import { Link } from 'react-router';
import type { PullRef } from '../api/types';
import { isFix, pullName, repoName, shortSha } from '../text/format';
import { fixPath, pullPath, webUrl } from '../text/paths';

const pathOf = (pull: PullRef) => (isFix(pull) ? fixPath : pullPath)(pull.id);

export function PullLink({ pull }: { pull: PullRef }) {
  return (
    <Link to={pathOf(pull)}>
      {pullName(pull)}
      {isFix(pull) && ':'} {pull.title}
    </Link>
  );
}

export function pullCrumb(pull: PullRef) {
  return { label: `${repoName(pull.repo)} ${pullName(pull)}`, to: pathOf(pull) };
}

export function ForgeLink({ pull }: { pull: PullRef }) {
  return !isFix(pull) && <OutsideLink url={pull.url} label="Open pull request" />;
}

export function OutsideLink({ url, label }: { url: string | null; label: string }) {
  const href = url && webUrl(url);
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
      {label}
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
