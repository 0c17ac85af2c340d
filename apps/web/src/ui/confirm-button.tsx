import { Button, Modal, Textarea, type ButtonProps } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { ErrorNotice } from './notice';

interface Question {
  confirm: string;
  danger?: boolean;
  withReason?: boolean;
  /** The dialog stays open until this settles, and shows its error. */
  onConfirm: (reason: string) => unknown;
  children: ReactNode;
}

interface Props extends Question {
  label: string;
  title: string;
  button?: ButtonProps & { 'aria-label'?: string };
  onOpen?: () => void;
}

export function ConfirmButton({ label, title, button, onOpen, ...question }: Props) {
  const [opened, { open, close }] = useDisclosure(false, { onOpen });
  return (
    <>
      <Button variant="default" size="xs" {...button} onClick={open}>
        {label}
      </Button>
      <Modal.Root opened={opened} onClose={close} size={520} padding="lg">
        <Modal.Overlay />
        <Modal.Content>
          <Modal.Body className="stack dialog">
            <Modal.Title>{title}</Modal.Title>
            <Form {...question} close={close} />
          </Modal.Body>
        </Modal.Content>
      </Modal.Root>
    </>
  );
}

function Form({
  confirm,
  danger,
  withReason,
  onConfirm,
  children,
  close,
}: Question & { close: () => void }) {
  const [reason, setReason] = useState('');
  const submit = useMutation({
    mutationFn: async () => onConfirm(reason.trim()),
    onSuccess: close,
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (submit.isIdle || submit.isError) submit.mutate();
      }}
    >
      {children}
      {withReason && (
        <Textarea
          label="Reason"
          description="It is kept in the audit log."
          data-autofocus
          required
          withAsterisk={false}
          maxLength={500}
          value={reason}
          onChange={(event) => setReason(event.currentTarget.value)}
        />
      )}
      <ErrorNotice title="That did not work" error={submit.error} />
      <div className="row push">
        <Button variant="default" data-autofocus={!withReason || undefined} onClick={close}>
          Go back
        </Button>
        <Button
          type="submit"
          color={danger ? 'red.9' : undefined}
          loading={submit.isPending}
          disabled={withReason && reason.trim() === ''}
        >
          {confirm}
        </Button>
      </div>
    </form>
  );
}
