import type { Code } from '../fixes/code/snippet.js';
import { allFields } from '../fixes/phrases.js';
import type { Writer } from '../fixes/tool.js';
import type { ControllerProfile } from '../profile.js';

// The log has the cluster's name only in lower case, and the add-on's not at all.
const aws = (verb: string, rest: string): Code => ({
  language: 'text',
  text: `aws eks ${verb} --cluster-name CLUSTER --addon-name ADDON ${rest}`,
});

const tool: Writer = {
  role: 'platform',
  giveWay: ({ fields }) => [
    {
      title: "Put your setting in the EKS add-on's configuration",
      steps: [
        {
          text: 'Save its present configuration:',
          code: aws('describe-addon', '--query addon.configurationValues --output text > values'),
        },
        {
          text: `Add your setting for ${allFields(fields)} to that file, stop making it elsewhere, and pass the file back:`,
          code: aws('update-addon', '--configuration-values file://values'),
          caution: 'Only what describe-addon-configuration lists can be set. A file that says None was empty.',
        },
      ],
    },
    {
      title: 'Manage the add-on yourself',
      steps: [
        {
          text: 'Remove it from EKS but keep its objects:',
          code: aws('delete-addon', '--preserve'),
          caution: 'Without --preserve its objects are deleted. Its upgrades are yours from then on.',
        },
      ],
    },
  ],
};

export const eks: ControllerProfile = {
  id: 'eks',
  title: 'the EKS add-on manager',
  managers: /^eks$/,
  traits: { applies: true, reconciles: true, live: true },
  tool,
};
