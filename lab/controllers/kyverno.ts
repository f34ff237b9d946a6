// The real admission and reports controllers. The webhooks that Kyverno registers point to loopback.
import { freePort, waitUntil } from '../../test/integration/support/processes.js';
import type { Cluster, Controller } from '../cluster.js';
import { manifest } from '../manifests.js';
import { binaryOf, type GoModule, sourceOf } from '../programs.js';

const NAMESPACE = 'kyverno';
const REPORTER = 'kyverno-reports-controller';
const SETTINGS = { KYVERNO_NAMESPACE: NAMESPACE, INIT_CONFIG: 'kyverno', METRICS_CONFIG: 'kyverno-metrics' };

export const webhookConfiguration = (name: string) =>
  manifest('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', `kyverno-${name}-webhook-cfg`);

export function installKyverno(cluster: Cluster, module: GoModule): Promise<void> {
  return cluster.install(sourceOf(module, 'config/install-latest-testing.yaml'));
}

export async function startKyverno(cluster: Cluster, module: GoModule): Promise<Controller> {
  const port = await freePort();
  const start = (program: string, account: string, flags: string[]): Promise<Controller> =>
    cluster.controller({
      namespace: NAMESPACE,
      account,
      start: (kubeconfig, pod) =>
        cluster.run(
          binaryOf(module, program),
          [`--kubeconfig=${kubeconfig}`, '--disableMetrics', '--omitEvents=PolicyApplied,PolicySkipped', ...flags],
          { ...SETTINGS, KYVERNO_POD_NAME: pod, KYVERNO_SERVICEACCOUNT_NAME: account, KYVERNO_DEPLOYMENT: account },
        ),
    });
  const controllers = [
    await start('kyverno', 'kyverno-admission-controller', [
      `--serverIP=127.0.0.1:${port}`,
      `--webhookServerPort=${port}`,
      '--caSecretName=kyverno-svc.kyverno.svc.kyverno-tls-ca',
      '--tlsSecretName=kyverno-svc.kyverno.svc.kyverno-tls-pair',
      '--backgroundServiceAccountName=system:serviceaccount:kyverno:kyverno-background-controller',
      // Required from 1.13, and unknown before.
      ...(module.version.startsWith('v1.12.')
        ? []
        : [`--reportsServiceAccountName=system:serviceaccount:kyverno:${REPORTER}`]),
    ]),
    await start('reports-controller', REPORTER, []),
  ];
  await waitUntil('Kyverno has registered its webhooks', async () => {
    const { webhooks } = await cluster.live(webhookConfiguration('policy-validating'));
    return webhooks[0].clientConfig.url.includes(`:${port}/`);
  });
  return {
    stop: async () => void (await Promise.all(controllers.map(({ stop }) => stop()))),
    restart: async () => void (await Promise.all(controllers.map(({ restart }) => restart()))),
  };
}
