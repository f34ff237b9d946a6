import type { Fix } from '../model/incident.js';
import { type Code, command } from './code/snippet.js';
import { serviceAccountOf } from './names.js';
import type { NamedParty, Scene } from './scene.js';

interface KnownBug {
  /** Matches the field manager and, where it states a version, the user agent. */
  program: RegExp;
  /** As the program's user agent gives them. */
  versions: string[];
  fits(scene: Scene): boolean;
  /** The versions as users know them. */
  affected: string;
  symptom: string;
  fixedIn: string;
  showVersion(party: NamedParty): Code;
}

const KNOWN_BUGS: KnownBug[] = [
  {
    program: /^kustomize-controller\b/,
    versions: ['1.2.0', '1.2.1'],
    // The bug adds `rules` to what Flux sends. A manifest that holds them is at fault in any version.
    fits: ({ cause, kind }) => cause === 'aggregated-clusterrole' && kind !== 'will-fight',
    affected: 'Flux 2.2.0 to 2.2.2',
    symptom: 'wipe aggregated rules even when the manifest omits them',
    fixedIn: 'Flux 2.2.3 (kustomize-controller 1.2.2)',
    showVersion: () => command('flux version'),
  },
  {
    program: /^kyverno\b/i,
    versions: ['1.12.0', '1.12.1'],
    fits: ({ cause, kind, object, confidence }) =>
      object.resource.endsWith('webhookconfigurations') &&
      (cause === 'order-only' || (kind === 'hot-loop' && confidence === 'suspected')),
    affected: 'Kyverno 1.12.0 and 1.12.1',
    symptom: "shuffle their webhooks' operations on every pass",
    fixedIn: 'Kyverno 1.12.2 (chart 3.2.3)',
    showVersion: (party) =>
      command('kubectl get deployments', [], { '-n': serviceAccountOf(party)?.namespace, '-o': 'wide' }),
  },
];

/** Most Go programs are built without a version, and say v0.0.0. */
function versionOf({ userAgent }: NamedParty, program: RegExp): string | undefined {
  const version = program.test(userAgent) ? /^[^/]+\/v?(\d+\.\d+\.\d+)/.exec(userAgent)?.[1] : undefined;
  return version === '0.0.0' ? undefined : version;
}

/** An upgrade for each known bug that fits the scene, unless the version in the log rules it out. */
export function upgrades(scene: Scene): Fix[] {
  return KNOWN_BUGS.flatMap((bug): Fix[] => {
    const party = scene.parties.find(({ manager }) => bug.program.test(manager));
    if (!party || !bug.fits(scene)) return [];
    const version = versionOf(party, bug.program);
    const known = `${bug.affected} ${bug.symptom}.`;
    const upgrade = `to ${bug.fixedIn} or later`;
    if (version === undefined) {
      const steps = [
        { text: `${known} The log does not show the version, so check it:`, code: bug.showVersion(party) },
        { text: `If it is one of those, upgrade ${upgrade}.` },
      ];
      return [{ title: `On ${bug.affected}: upgrade`, steps }];
    }
    if (!bug.versions.includes(version)) return [];
    return [{ title: `Upgrade ${upgrade}`, steps: [{ text: `${known} The log shows ${party.manager} ${version}.` }] }];
  });
}
