import { subject } from '../../../controllers/fixes/phrases.js';
import { firstParty } from '../../../controllers/fixes/scene.js';
import type { KindWording } from '../wording.js';

export const retryStorm: KindWording = {
  what({ parties, rejection }) {
    const answer = rejection ? ` with ${[rejection.code, rejection.reason].filter(Boolean).join(' ')}` : '';
    return `${subject(parties, 'keep')} retrying a write that the API server refuses${answer}.`;
  },
  otherwise: () => 'The change it wants is not being made.',
  fixes: (scene) => [
    {
      title: 'Remove the reason for the refusal',
      steps: [
        { text: `Read the error in the log of ${firstParty(scene).name}, or in an audit event from the evidence.` },
        { text: 'Correct what it names, or stop what asks for the write.' },
      ],
    },
  ],
};
