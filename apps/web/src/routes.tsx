import { createBrowserRouter } from 'react-router';
import { AccountPage } from './account/account-page';
import { ApplyStoryPage } from './audit/apply-story-page';
import { AuditPage } from './audit/audit-page';
import { DriftPage } from './drift/drift-page';
import { DriftProjectPage } from './drift/drift-project-page';
import { FixPage } from './drift/fix-page';
import { InboxPage } from './inbox/inbox-page';
import { LocksPage } from './locks/locks-page';
import { PlanPage } from './plans/plan-page';
import { ProjectPage } from './projects/project-page';
import { ProjectsPage } from './projects/projects-page';
import { PullPage } from './pulls/pull-page';
import { HookRunPage } from './runs/hook-run-page';
import { RunPage } from './runs/run-page';
import { CrashPage, NotFoundPage, Requires } from './shell/dead-ends';
import { Shell } from './shell/shell';
import { WorkersPage } from './workers/workers-page';

const pages = [
  {
    element: <Requires permission="read" />,
    children: [
      { path: '/', Component: InboxPage },
      { path: '/pulls/:id', Component: PullPage },
      { path: '/plans/:id', Component: PlanPage },
      { path: '/runs/:id', Component: RunPage },
      { path: '/hooks/:id', Component: HookRunPage },
      { path: '/projects', Component: ProjectsPage },
      { path: '/projects/:id', Component: ProjectPage },
      { path: '/drift', Component: DriftPage },
      { path: '/drift/projects/:id', Component: DriftProjectPage },
      { path: '/drift/fixes/:id', Component: FixPage },
      { path: '/locks', Component: LocksPage },
      { path: '/workers', Component: WorkersPage },
    ],
  },
  {
    element: <Requires permission="audit" />,
    children: [
      { path: '/audit', Component: AuditPage },
      { path: '/audit/applies/:id', Component: ApplyStoryPage },
    ],
  },
  { path: '/account', Component: AccountPage },
  { path: '*', Component: NotFoundPage },
];

export const router = createBrowserRouter(
  [{ Component: Shell, children: [{ ErrorBoundary: CrashPage, children: pages }] }],
  { basename: new URL(document.baseURI).pathname.replace(/(.)\/$/, '$1') },
);
