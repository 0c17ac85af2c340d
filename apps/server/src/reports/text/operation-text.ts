import { OPERATION_TITLES, operationPhrase, type Operation } from '#core/operation';

interface Subject {
  workspace: string;
  operation?: Operation | null;
}

/** Stands where a plan's counts would. */
export function operationHeadline({ operation, workspace }: Subject): string | null {
  if (!operation) return null;
  const why =
    operation.kind === 'create-workspace'
      ? 'The backend has no such workspace yet, and a plan cannot write. '
      : '';
  return `**${OPERATION_TITLES[operation.kind]}, not a plan.** ${why}Applying this will ${operationPhrase(operation, workspace)}, and change no infrastructure. The project is then planned.`;
}

export function operationOutcome({ operation, workspace }: Subject): string | null {
  return operation ? `This was to ${operationPhrase(operation, workspace)}.` : null;
}

/** What to call plans that are all of one operation. */
export function sharedOperationTitle(plans: Subject[]): string | null {
  const [kind, ...others] = new Set(plans.map(({ operation }) => operation?.kind));
  return kind && others.length === 0 ? OPERATION_TITLES[kind] : null;
}
