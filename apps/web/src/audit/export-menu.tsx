import { Button, Menu } from '@mantine/core';
import { Download } from 'lucide-react';
import { consoleUrl } from '../api/client';
import type { Filters } from './filters';

const exportUrl = (query: Record<string, string>) => consoleUrl('api/v1/audit/export', query);

export function ExportMenu({ filters }: { filters: Filters }) {
  const filtered = Object.keys(filters).length > 0;
  const scope = filtered ? 'Matching events' : 'All events';
  const downloads = [
    { label: `${scope} as CSV`, file: 'audit.csv', href: exportUrl({ format: 'csv', ...filters }) },
    ...(filtered
      ? [
          {
            label: `${scope} as JSON Lines`,
            file: 'audit.jsonl',
            href: exportUrl({ format: 'jsonl', ...filters }),
          },
        ]
      : []),
    {
      label: 'All events as signed JSON Lines',
      file: 'audit.jsonl',
      href: exportUrl({ format: 'jsonl' }),
    },
    {
      label: 'Public key, to verify the signature',
      file: 'audit-key.pem',
      href: consoleUrl('api/v1/audit/key'),
    },
  ];
  return (
    <Menu
      position="bottom-end"
      shadow="md"
      withinPortal={false}
      withInitialFocusPlaceholder={false}
    >
      <Menu.Target>
        <Button size="xs" variant="default" leftSection={<Download size={14} />}>
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {downloads.map(({ label, file, href }) => (
          <Menu.Item key={href} component="a" href={href} download={file}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
