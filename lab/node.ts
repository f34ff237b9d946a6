import type { Cluster } from './cluster.js';
import { type Manifest, manifest } from './manifests.js';

const NODE = 'lab';

/** Stands in for the scheduler and a kubelet: every pod becomes ready, and one that is not to be restarted finishes. */
export async function runPods(cluster: Cluster): Promise<void> {
  await cluster.apply([manifest('v1', 'Node', NODE)]);
  const scheduler = cluster.client('kube-scheduler', 'system:kube-scheduler');
  const kubelet = cluster.client('kubelet', `system:node:${NODE}`);
  let address = 0;

  async function start(pod: Manifest): Promise<void> {
    const binding = manifest('v1', 'Binding', pod.metadata.name, { target: { kind: 'Node', name: NODE } });
    if (!pod.spec.nodeName) await scheduler.create(pod, binding, '/binding');
    const lastTransitionTime = new Date().toISOString().replace(/\.\d+/, '');
    const podIP = `10.244.${++address >> 8}.${address & 255}`;
    const running = { phase: 'Running', podIP, conditions: [{ type: 'Ready', status: 'True', lastTransitionTime }] };
    await kubelet.merge(
      pod,
      { status: pod.spec.restartPolicy === 'Never' ? { phase: 'Succeeded' } : running },
      '/status',
    );
  }

  void cluster.every(2, async () => {
    for (const item of await kubelet.list('/api/v1/pods')) {
      const pod: Manifest = { apiVersion: 'v1', kind: 'Pod', ...item };
      if (pod.metadata.deletionTimestamp) await kubelet.delete(pod);
      else if (pod.status.phase === 'Pending') await start(pod);
    }
  });
}
