import type { ProjectRef } from '#core/project';
import type { PullAddress } from '../common/pull-address.js';
import type { AuditSubject } from './audit-event.js';

export function pullSubject(pull: PullAddress): AuditSubject {
  return { repo: pull.repoId, pull: pull.number };
}

export function projectSubject(pull: PullAddress, project: ProjectRef): AuditSubject {
  const { dir, workspace, name } = project;
  return { ...pullSubject(pull), dir, workspace, project: name ?? undefined };
}
