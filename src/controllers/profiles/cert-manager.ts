import type { ControllerProfile } from '../profile.js';

const manager = 'cert-manager-cainjector';

export const certManager: ControllerProfile = {
  id: 'cert-manager',
  title: "cert-manager's CA injector",
  managers: /^cert-manager-cainjector$/,
  traits: { live: /^cert-manager|cainjector/, 'injects-ca': /cainjector/ },
  marks: { notSecret: /^cert-manager\.io\// },
  shortNames: { cert: 'certificates' },
  clusterScoped: { 'cert-manager.io': ['ClusterIssuer'] },
  caRequests: [
    { annotation: 'cert-manager.io/inject-ca-from', manager, isSwitch: false },
    { annotation: 'cert-manager.io/inject-ca-from-secret', manager, isSwitch: false },
    { annotation: 'cert-manager.io/inject-apiserver-ca', manager, isSwitch: true },
  ],
};
