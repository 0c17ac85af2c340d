import { printable, shortened } from '#core/comment/markdown';
import { sha256 } from '#core/digest';
import { CAUSE_WORDS, DRIFT_CAUSES, type DriftFinding } from '#core/drift';
import type { ShownValue } from '#core/plan-review';
import { projectLabel } from '#core/project';
import type { IssueText } from '#forge/issues';
import {
  bullets,
  code,
  fenced,
  link,
  paragraphs,
  projectTitle,
  shortSha,
} from '../reports/text/markdown.js';
import type { DriftCheck } from './drift.entities.js';

// At these sizes an issue fits every forge.
const MOST = { findings: 10, attributes: 3, name: 150, value: 60, failure: 4000 };

const NO_VALUE = { absent: 'nothing', sensitive: 'a sensitive value', unknown: 'a new value' };

/** Ends the body, by which a project's issue is found again. */
export function issueMark(projectKey: string): string {
  return `<!-- planlock:drift:${sha256(projectKey).slice(0, 32)} -->`;
}

export function issueText(check: DriftCheck, findings: DriftFinding[], url?: string): IssueText {
  const { project, branch, commitSha, failure } = check;
  const label = project
    ? shortened(printable(projectLabel(project)), MOST.name)
    : 'this repository';
  const at = branch && commitSha ? ` on ${code(branch)} at ${shortSha(commitSha)}` : '';
  const subject = `${project ? projectTitle(project) : 'this repository'}${at}`;
  const sections = DRIFT_CAUSES.map((cause) => {
    const all = findings.filter((finding) => finding.cause === cause);
    const more = all.length > MOST.findings ? [`and ${all.length - MOST.findings} more`] : [];
    const lines = [...all.slice(0, MOST.findings).map(findingText), ...more];
    return all.length > 0 && paragraphs(`### ${CAUSE_WORDS[cause]}`, bullets(lines));
  });
  return {
    title: failure === null ? `Drift in ${label}` : `The drift check of ${label} fails`,
    body: paragraphs(
      failure === null
        ? `Planlock checked ${subject}${findings.length > 0 ? '.' : ', and found no drift.'}`
        : `Planlock could not check ${subject}, so drift would go unnoticed.`,
      failure !== null && fenced(shortened(failure, MOST.failure)),
      ...sections,
      link('Open it in Planlock', url),
      'Planlock rewrites this issue when the finding changes, and closes it when an apply would change nothing.',
      issueMark(check.projectKey),
    ),
  };
}

function findingText(finding: DriftFinding): string {
  const { address, cause, gone, action, follows, pull, attributes } = finding;
  const notes = [
    gone && 'it was deleted',
    action !== null && cause !== 'unrecorded' && `an apply would ${action} it`,
    follows !== null && `because of ${name(follows)}`,
    pull !== null && `applied by pull request ${pull}`,
  ].filter(Boolean);
  const lines = attributes
    .slice(0, MOST.attributes)
    .map(({ path, recorded, actual, configured }) => {
      const other =
        cause === 'unrecorded'
          ? `the state has ${value(recorded)}`
          : `the branch has ${value(configured)}`;
      return `  - ${name(path)} is ${value(actual)}; ${other}`;
    });
  const more = attributes.length + finding.attributesOmitted - lines.length;
  const head = notes.length > 0 ? `${name(address)}: ${notes.join(', ')}` : name(address);
  return [head, ...lines, ...(more > 0 ? [`  - and ${more} more`] : [])].join('\n');
}

const name = (text: string) => code(shortened(text, MOST.name));

function value(shown: ShownValue): string {
  return shown.kind === 'known' ? code(shortened(shown.text, MOST.value)) : NO_VALUE[shown.kind];
}
