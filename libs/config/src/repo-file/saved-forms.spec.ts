import { expect, it } from 'vitest';
import { parseRepoFile } from '../repo-file.js';

const CLEAN = `version: 3
automerge: true
projects:
  - dir: prod/café app
    terraform_version: 1.10.0
    workflow: own
    autoplan: { enabled: false }
workflows:
  own:
    plan:
      steps:
        - run: |
            echo one
            echo two
`;

const parse = (text) => parseRepoFile(text, 'atlantis.yaml');
const withoutPlaces = (text) => ({
  ...parse(text),
  projects: parse(text).projects.map((project) => ({ ...project, where: '' })),
});
const swap = (from, to) => {
  expect(CLEAN).toContain(from);
  return CLEAN.replace(from, to);
};

it('reads the clean file', () => {
  expect(parse(CLEAN)).toMatchObject({
    automerge: true,
    projects: [
      {
        dir: 'prod/café app',
        terraformVersion: '1.10.0',
        autoplan: false,
        choices: { workflow: { stages: { plan: [{ command: 'echo one\necho two\n' }] } } },
      },
    ],
  });
});

it.each([
  ['a byte-order mark', () => `\uFEFF${CLEAN}`],
  ['CRLF', () => CLEAN.replaceAll('\n', '\r\n')],
  ['CR', () => CLEAN.replaceAll('\n', '\r')],
  ['a document marker', () => `---\n${CLEAN}`],
  ['a marker at its end', () => `${CLEAN}---\n# the end\n`],
  ['a short version', () => swap('1.10.0', '1.10')],
  ['a version with a v', () => swap('1.10.0', 'v1.10.0')],
  ['yes and no', () => swap('true', 'Yes').replace('false', 'no')],
  ['a dot and slashes', () => swap('prod/café app', './prod//café app/')],
  ['a merge key', () => swap('workflow: own', '<<: &shared { workflow: own, dir: other }')],
])('gives the same with %s', (_, form) => {
  expect(withoutPlaces(form())).toEqual(withoutPlaces(CLEAN));
});

it.each(['', '  ', '    '])('reads a bracketed list whose items are indented by %j', (indent) => {
  const file = (list) => `version: 3\nprojects:\n  - dir: a\n    depends_on: ${list}\n  - dir: b\n`;
  const loose = `[ # [\n${indent}"x",\n\n${indent}y,\n${indent}]`;
  const names = (list) => parse(file(list)).projects.map(({ dependsOn }) => dependsOn);
  expect(names(loose)).toEqual([['x', 'y'], []]);
  expect(() => names(loose.slice(0, -1))).toThrow('not valid YAML');
});

it.each([
  ['a second document', () => `${CLEAN}---\n${CLEAN}`, 'Keep one document'],
  ['nothing in it', () => '\n# to do\n', 'The file is empty'],
  ['UTF-16', () => Buffer.from(`\uFEFF${CLEAN}`, 'utf16le').toString(), 'Save it as UTF-8'],
  ['Latin-1', () => Buffer.from(CLEAN, 'latin1').toString(), ':4: This has a character that is'],
  ['a Markdown fence', () => `\`\`\`yaml\n${CLEAN}\`\`\`\n`, ':1: This is a Markdown fence'],
  ['a no-break space', () => swap('automerge: ', 'automerge:\u00A0'), ':2: This has a no-break'],
  ['an invisible space', () => swap('app', 'app\u200B'), ':4: This has a no-break or invisible'],
  ['curly quotes', () => swap('prod/café app', '“prod”'), ':4: This has curly quotes'],
  ['backslashes', () => swap('prod/', 'prod\\'), 'Separate directories with `/`'],
])('names the cause in a file with %s', (_, form, cause) => {
  expect(() => parse(form())).toThrow(cause);
});
