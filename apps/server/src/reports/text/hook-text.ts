import { code, fenced, paragraphs } from './markdown.js';

export function hookFailureText(
  { hook, output }: { hook: string; output: string },
  next: string,
): string {
  const subject = hook === '' ? 'A pre-workflow hook' : `The pre-workflow hook ${code(hook)}`;
  return paragraphs(`${subject} failed. ${next}`, output !== '' && fenced(output));
}
