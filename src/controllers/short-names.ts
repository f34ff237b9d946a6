/** A log does not record short names. These are kubectl's own and those of the usual GitOps tools. */
const SHORT_NAMES = new Map(
  Object.entries({
    app: 'applications',
    appset: 'applicationsets',
    cert: 'certificates',
    cj: 'cronjobs',
    cm: 'configmaps',
    crd: 'customresourcedefinitions',
    csr: 'certificatesigningrequests',
    deploy: 'deployments',
    ds: 'daemonsets',
    ep: 'endpoints',
    ev: 'events',
    hpa: 'horizontalpodautoscalers',
    hr: 'helmreleases',
    ing: 'ingresses',
    ks: 'kustomizations',
    limits: 'limitranges',
    netpol: 'networkpolicies',
    no: 'nodes',
    ns: 'namespaces',
    pc: 'priorityclasses',
    pdb: 'poddisruptionbudgets',
    po: 'pods',
    pv: 'persistentvolumes',
    pvc: 'persistentvolumeclaims',
    quota: 'resourcequotas',
    rc: 'replicationcontrollers',
    rs: 'replicasets',
    sa: 'serviceaccounts',
    sc: 'storageclasses',
    sts: 'statefulsets',
    svc: 'services',
  }),
);

export function resourceOfShortName(shortName: string): string | undefined {
  return SHORT_NAMES.get(shortName);
}

export function shortNameOf(resource: string): string | undefined {
  return [...SHORT_NAMES].find(([, long]) => long === resource)?.[0];
}
