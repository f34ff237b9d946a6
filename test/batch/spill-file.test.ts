import { writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { SpillFile } from '../../src/batch/spill-file.js';

vi.mock('node:fs', { spy: true });

test('text reaches the disk only encrypted, and is read back', () => {
  const file = new SpillFile();
  const blocks = [file.append('deployments shop/web'), file.append('deployments shop/web')];
  const [one, other] = vi.mocked(writeFileSync).mock.calls.map(([, bytes]) => bytes.toString('latin1'));
  expect(one).not.toContain('shop');
  expect(one).not.toBe(other);
  expect(blocks.map((block) => file.read(block))).toEqual(['deployments shop/web', 'deployments shop/web']);
  file.close();
});
