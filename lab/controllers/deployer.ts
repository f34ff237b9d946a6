import type { Manifest } from '../manifests.js';

/** A Kustomization or an Application, with the repository that it is deployed from. */
export interface App {
  /** As a printed fix names it. */
  unit: string;
  owner: { tool: string; name: string };
  resource: Manifest;
  /** What Git holds after the next `push`. */
  manifests: Manifest[];
  push(): Promise<void>;
  /** Whether the tool has applied the latest push. */
  hasApplied(): Promise<boolean>;
  /** Whether the tool says that the cluster matches Git. */
  isInSync(): Promise<boolean>;
}

export interface Deployer {
  /** The first word of its scenarios' names. */
  name: string;
  manager: string;
  deploy(name: string, manifests: Manifest[]): Promise<App>;
}
