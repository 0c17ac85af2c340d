import { parseAllDocuments } from 'yaml';
import { program } from '../support/tools.js';
import { inRepo, run } from './run.js';

export const CHART = inRepo('helm/planlock');
export const IRSA_EXAMPLE = inRepo('helm/planlock/examples/aws-irsa.yaml');
export const REQUIRED_VALUES = inRepo('test/deploy/values/required.yaml');
export const EVERYTHING_ON = inRepo('test/deploy/values/everything.yaml');

export const COMPONENTS = ['server', 'plan-worker', 'apply-worker'];

/** By default it knows of no cluster. `values` count last. */
export async function helm(args: string[], values = {}, kubeconfig = '/dev/null') {
  const env = { KUBECONFIG: kubeconfig, HOME: '/nonexistent' };
  return run(await program('helm'), [...args, '--values=-'], { env }, JSON.stringify(values));
}

export async function render(values = {}, file = REQUIRED_VALUES) {
  const args = ['template', 'planlock', CHART, '--kube-version=1.34.0', `--values=${file}`];
  const objects = parseAllDocuments(await helm(args, values)).flatMap((one) => one.toJS() ?? []);
  const find = (kind: string, component = 'server') =>
    objects.find((one) => one.kind === kind && one.metadata.name === `planlock-${component}`);
  const pod = (component: string) => find('Deployment', component).spec.template;
  return { objects, find, pod };
}

export type Rendered = Awaited<ReturnType<typeof render>>;
