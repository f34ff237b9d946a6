import type { GroupMember, PartitionAssigner } from 'kafkajs';
import { AssignerProtocol } from './library.js';

const NAME = 'kubeflap-sole-owner';
const STARTED_AT = Date.now();

function startedAt({ memberMetadata }: GroupMember): number {
  return Number(AssignerProtocol.MemberMetadata.decode(memberMetadata)?.userData.toString());
}

/**
 * Gives every partition to the member that has run longest. Were they shared out, each member would see only part of
 * every fight, and a second one started by mistake would blind the first.
 */
export const soleOwner: PartitionAssigner = ({ cluster }) => ({
  name: NAME,
  version: 0,
  protocol: ({ topics }) => ({
    name: NAME,
    metadata: AssignerProtocol.MemberMetadata.encode({ version: 0, topics, userData: Buffer.from(String(STARTED_AT)) }),
  }),
  async assign({ members, topics }) {
    const owner = members.reduce((a, b) => (startedAt(b) < startedAt(a) ? b : a));
    const everything = Object.fromEntries(
      topics.map((topic) => [topic, cluster.findTopicPartitionMetadata(topic).map(({ partitionId }) => partitionId)]),
    );
    return members.map((member) => ({
      memberId: member.memberId,
      memberAssignment: AssignerProtocol.MemberAssignment.encode({
        version: 0,
        assignment: member === owner ? everything : {},
        userData: Buffer.alloc(0),
      }),
    }));
  },
});
