import { Button, CopyButton, type ButtonProps } from '@mantine/core';

export function CopyText({ text, ...button }: { text: string } & ButtonProps) {
  // Browsers have no clipboard for a page served over plain http.
  if (!isSecureContext) return null;
  return (
    <CopyButton value={text}>
      {({ copied, copy }) => (
        <Button variant="default" {...button} onClick={copy}>
          {copied ? 'Copied' : 'Copy'}
        </Button>
      )}
    </CopyButton>
  );
}
