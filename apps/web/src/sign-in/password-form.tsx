import { Button, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { ApiError } from '../api/api-error';
import { consoleUrl, csrfHeader } from '../api/client';
import { refreshAll } from '../api/query-client';
import { ErrorNotice } from '../ui/notice';

async function postCredentials(path: string, form: FormData) {
  const response = await fetch(consoleUrl(path), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', ...csrfHeader() },
    body: JSON.stringify(Object.fromEntries(form)),
  });
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => null));
}

export function PasswordForm({ label, path }: { label: string; path: string }) {
  const signIn = useMutation({
    mutationFn: (form: FormData) => postCredentials(path, form),
    onSuccess: refreshAll,
  });
  return (
    <form
      className="stack"
      aria-label={`Sign in with ${label}`}
      onSubmit={(event) => {
        event.preventDefault();
        signIn.mutate(new FormData(event.currentTarget));
      }}
    >
      <h2>Use {label}</h2>
      <TextInput
        name="username"
        label="Username"
        autoComplete="username"
        required
        withAsterisk={false}
      />
      <TextInput
        name="password"
        label="Password"
        type="password"
        autoComplete="current-password"
        required
        withAsterisk={false}
      />
      <ErrorNotice title="Sign-in failed" error={signIn.error} />
      <Button type="submit" variant="default" loading={signIn.isPending}>
        Sign in
      </Button>
    </form>
  );
}
