import { parseProse } from '../text/prose';

export function Prose({ text }: { text: string }) {
  return parseProse(text).map((span, index) => {
    if (span.kind === 'text') return span.text;
    return span.kind === 'code' ? (
      <code key={index}>{span.text}</code>
    ) : (
      <strong key={index}>
        <Prose text={span.text} />
      </strong>
    );
  });
}

export function Paragraphs({ texts }: { texts: string[] }) {
  return texts.map((text, index) => (
    <p key={index} className="prose">
      <Prose text={text} />
    </p>
  ));
}
