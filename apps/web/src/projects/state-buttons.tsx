import { FileInput } from '@mantine/core';
import { Upload } from 'lucide-react';
import { useState } from 'react';
import { ApiError } from '../api/api-error';
import { api, unwrap } from '../api/client';
import { refreshAll } from '../api/query-client';
import { ConfirmButton } from '../ui/confirm-button';

interface Write {
  project: string;
  current: number;
  disabled: boolean;
}

/** The page refreshes behind an open dialog, and the server must hear what was seen at its opening. */
function useVersionSeen(current: number) {
  const [seen, setSeen] = useState(current);
  return [seen, () => setSeen(current)] as const;
}

export function RestoreButton({
  project,
  current,
  disabled,
  version,
}: Write & { version: number }) {
  const [expectedVersion, onOpen] = useVersionSeen(current);
  return (
    <ConfirmButton
      label="Restore"
      button={{ disabled, 'aria-label': `Restore version ${version}` }}
      title={`Restore version ${version}?`}
      confirm="Restore"
      danger
      withReason
      onOpen={onOpen}
      onConfirm={async (reason) => {
        await unwrap(
          api.POST('/projects/{id}/state/versions/{version}/restore', {
            params: { path: { id: project, version } },
            body: { expectedVersion, reason },
          }),
        );
        void refreshAll();
      }}
    >
      <p>
        Its content becomes version {expectedVersion + 1}, and waiting plans are made again. No
        infrastructure changes: whatever was created after version {version} goes on running, and
        the state no longer knows of it.
      </p>
    </ConfirmButton>
  );
}

export function MoveInButton({ project, current, disabled }: Write) {
  const [expectedVersion, noteVersion] = useVersionSeen(current);
  const [file, setFile] = useState<File | null>(null);
  return (
    <ConfirmButton
      label="Move in from a file"
      button={{ disabled, leftSection: <Upload size={14} /> }}
      title="Move a state in?"
      confirm="Move in"
      withReason
      onOpen={() => {
        noteVersion();
        setFile(null);
      }}
      onConfirm={async (reason) => {
        if (!file) throw new ApiError(400, { message: 'Choose a state file first.' });
        await unwrap(
          api.POST('/projects/{id}/state/versions', {
            params: { path: { id: project }, query: { expectedVersion, reason } },
            headers: { 'Content-Type': 'application/octet-stream' },
            body: file,
            bodySerializer: () => file,
          }),
        );
        void refreshAll();
      }}
    >
      <p>
        The file becomes version {expectedVersion + 1}, and waiting plans are made again.
        {expectedVersion > 0 && ' It needs the current lineage and a higher serial.'}
      </p>
      <FileInput
        label="State file"
        description="The output of tofu state pull or terraform state pull."
        value={file}
        onChange={setFile}
      />
    </ConfirmButton>
  );
}

export function DownloadButton({ project, version }: { project: string; version: number }) {
  return (
    <ConfirmButton
      label="Download"
      button={{ 'aria-label': `Download version ${version}` }}
      title={`Download version ${version}?`}
      confirm="Download"
      withReason
      onConfirm={async (reason) => {
        const content = await unwrap(
          api.POST('/projects/{id}/state/versions/{version}/download', {
            params: { path: { id: project, version } },
            body: { reason },
            parseAs: 'blob',
          }),
        );
        const link = document.createElement('a');
        link.href = URL.createObjectURL(content);
        link.download = `version-${version}.tfstate`;
        link.click();
        URL.revokeObjectURL(link.href);
      }}
    >
      <p>The file holds every secret of this state in plain text.</p>
    </ConfirmButton>
  );
}
