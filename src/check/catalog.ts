import { isKnownClusterScoped } from '../controllers/resources.js';
import { groupOf, type ObjectId, resourceOfKind } from '../kubernetes/identity.js';
import { type Json, objectsAt, textAt } from '../kubernetes/json.js';
import type { Definition } from './input/definitions.js';

/** Where the kinds of the `extensions` group went. They are the same objects under either name. */
const MOVED_FROM_EXTENSIONS = new Map([
  ['DaemonSet', 'apps'],
  ['Deployment', 'apps'],
  ['ReplicaSet', 'apps'],
  ['Ingress', 'networking.k8s.io'],
  ['NetworkPolicy', 'networking.k8s.io'],
  ['PodSecurityPolicy', 'policy'],
]);

type Typed = Pick<Definition, 'apiVersion' | 'kind'>;

export function currentGroup({ apiVersion, kind }: Typed): string {
  const group = groupOf(apiVersion);
  return (group === 'extensions' && MOVED_FROM_EXTENSIONS.get(kind)) || group;
}

function typeKey(type: Typed): string {
  return `${currentGroup(type)}/${type.kind}`;
}

/** What API discovery would say about each kind, worked out without a cluster. */
export class Catalog {
  readonly #crds = new Map<string, Json>();
  readonly #liveWithoutNamespace = new Set<string>();

  constructor(manifests: readonly Definition[], live: readonly Definition[]) {
    for (const { kind, body } of [...live, ...manifests]) {
      if (kind !== 'CustomResourceDefinition') continue;
      this.#crds.set(`${textAt(body, 'spec', 'group')}/${textAt(body, 'spec', 'names', 'kind')}`, body);
    }
    for (const object of live) {
      if (!textAt(object.body, 'metadata', 'namespace')) this.#liveWithoutNamespace.add(typeKey(object));
    }
  }

  identify(definition: Definition, cluster: string, defaultNamespace: string): ObjectId {
    const crd = this.#crds.get(typeKey(definition));
    const namespace = textAt(definition.body, 'metadata', 'namespace') ?? defaultNamespace;
    return {
      cluster,
      group: currentGroup(definition),
      resource: textAt(crd, 'spec', 'names', 'plural') ?? resourceOfKind(definition.kind),
      namespace: this.#isClusterScoped(definition) ? '' : namespace,
      name: definition.name,
    };
  }

  /** The CRD's entry for this kind and version. */
  crdVersion(type: Typed): Json | undefined {
    const versions = objectsAt(this.#crds.get(typeKey(type)), 'spec', 'versions');
    return versions.find(({ name }) => type.apiVersion.endsWith(`/${name}`));
  }

  #isClusterScoped(type: Typed): boolean {
    const scope = textAt(this.#crds.get(typeKey(type)), 'spec', 'scope');
    if (scope) return scope === 'Cluster';
    return isKnownClusterScoped(currentGroup(type), type.kind) || this.#liveWithoutNamespace.has(typeKey(type));
  }
}
