import { Button, Checkbox, NativeSelect, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api, unwrap } from '../api/client';
import { refreshAll } from '../api/query-client';
import type { Permission } from '../api/types';
import { plural } from '../text/format';
import { Card } from '../ui/card';
import { CopyText } from '../ui/copy-text';
import { ErrorNotice, Notice } from '../ui/notice';

const SCOPES = [
  { scope: 'read', description: 'Read plans, runs, projects and locks' },
  { scope: 'act', description: 'Plan, approve, apply, discard and cancel' },
  { scope: 'admin', description: 'Unlock, reorder queues and freeze applies' },
  { scope: 'audit', description: 'Read and export the audit log' },
] as const;

const LIFETIMES = [1, 7, 30, 90, 365].map((days) => ({
  value: String(days),
  label: plural(days, 'day'),
}));

export function NewToken({ permissions }: { permissions: Permission[] }) {
  const [name, setName] = useState('');
  const [days, setDays] = useState('30');
  const [ticked, setTicked] = useState(['read']);
  const offered = SCOPES.filter(({ scope }) => permissions.includes(scope));
  const scopes = offered.map(({ scope }) => scope).filter((scope) => ticked.includes(scope));
  const create = useMutation({
    mutationFn: () =>
      unwrap(api.POST('/tokens', { body: { name, scopes, expiresInDays: Number(days) } })),
    // The secret leaves memory with the page.
    gcTime: 0,
    onSuccess() {
      setName('');
      void refreshAll();
    },
  });
  return (
    <Card title="New token">
      <form
        className="padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          create.mutate();
        }}
      >
        <div className="row">
          <TextInput
            w={280}
            label="Name"
            required
            withAsterisk={false}
            maxLength={100}
            value={name}
            onChange={(event) => setName(event.currentTarget.value)}
          />
          <NativeSelect
            label="Expires in"
            data={LIFETIMES}
            value={days}
            onChange={(event) => setDays(event.currentTarget.value)}
          />
        </div>
        <Checkbox.Group label="Scopes" value={ticked} onChange={setTicked}>
          {offered.map(({ scope, description }) => (
            <Checkbox key={scope} mt="xs" value={scope} label={scope} description={description} />
          ))}
        </Checkbox.Group>
        <p>
          <Button type="submit" loading={create.isPending} disabled={scopes.length === 0}>
            Create token
          </Button>
        </p>
        <ErrorNotice title="The token was not made" error={create.error} />
        {create.data && <Secret secret={create.data.secret} />}
      </form>
    </Card>
  );
}

function Secret({ secret }: { secret: string }) {
  return (
    <Notice tone="good" title="Copy your token now: it is not shown again" role="status">
      <p>
        Send it as <code>Authorization: Bearer</code>.
      </p>
      <div className="row">
        <TextInput
          className="grow"
          my="xs"
          classNames={{ input: 'mono' }}
          aria-label="Token secret"
          readOnly
          value={secret}
          onFocus={(event) => event.currentTarget.select()}
        />
        <CopyText text={secret} />
      </div>
    </Notice>
  );
}
