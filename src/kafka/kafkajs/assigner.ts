import type { Cluster, PartitionAssigner } from 'kafkajs';
import { AssignerProtocol } from './library.js';

/** Takes what each member has said of itself, and returns each one's partitions by topic. */
type ShareOut<Note> = (notes: Note[], topics: string[], cluster: Cluster) => Record<string, number[]>[];

/** Kafka's protocol for sharing out partitions. Members that differ in `name` cannot be in one group. */
export function assigner<Note>(name: string, ownNote: () => Note, shareOut: ShareOut<Note>): PartitionAssigner {
  const { MemberAssignment, MemberMetadata } = AssignerProtocol;
  return ({ cluster }) => ({
    name,
    version: 0,
    protocol: ({ topics }) => ({
      name,
      metadata: MemberMetadata.encode({ version: 0, topics, userData: Buffer.from(JSON.stringify(ownNote())) }),
    }),
    async assign({ members, topics }) {
      const notes = members.map((member) => JSON.parse(String(MemberMetadata.decode(member.memberMetadata)?.userData)));
      const shares = shareOut(notes, topics, cluster);
      return members.map(({ memberId }, i) => ({
        memberId,
        memberAssignment: MemberAssignment.encode({
          version: 0,
          assignment: shares[i] ?? {},
          userData: Buffer.alloc(0),
        }),
      }));
    },
  });
}
