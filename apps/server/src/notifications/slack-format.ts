/** Otherwise a pull's description could call `<!channel>`, or disguise a link. */
export function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Short fields stand side by side. */
export function slackField(title: string, value: string, width: 'short' | 'long') {
  return { title, value: escapeForSlack(value), short: width === 'short' };
}

export function slackAttachment(
  channel: string,
  { color, text, fields }: { color: string; text: string; fields: ReturnType<typeof slackField>[] },
) {
  return { channel, attachments: [{ color, fallback: text, text, fields }] };
}
