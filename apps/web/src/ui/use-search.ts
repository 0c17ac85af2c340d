import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';

/** `search` follows what is typed after a pause, and is undefined while that is blank. */
export function useSearch() {
  const [text, setText] = useState('');
  const [settled] = useDebouncedValue(text.trim(), 200);
  return { text, setText, search: settled || undefined };
}
