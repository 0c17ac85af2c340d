import { TextInput, type TextInputProps } from '@mantine/core';
import { Search } from 'lucide-react';

interface Props extends Omit<TextInputProps, 'onChange'> {
  label: string;
  onChange: (text: string) => void;
}

export function SearchInput({ label, onChange, ...props }: Props) {
  return (
    <TextInput
      className="search"
      type="search"
      size="xs"
      maxLength={200}
      aria-label={label}
      placeholder={label}
      leftSection={<Search size={14} />}
      onChange={(event) => onChange(event.currentTarget.value)}
      {...props}
    />
  );
}
