import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './processes.js';

/** An authority, and from it a certificate for a server on loopback and one for a client. Returns their paths. */
export async function makeCertificates(folder: string) {
  const openssl = (line: string) => run('openssl', line.split(' '), { cwd: folder });
  const newKey = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';
  await openssl(`req -x509 ${newKey} -keyout ca.key -out ca.crt -subj /CN=test-authority -days 2`);
  writeFileSync(join(folder, 'names.cnf'), 'subjectAltName=IP:127.0.0.1,DNS:localhost\n');
  const issue = async (name: string) => {
    await openssl(`req ${newKey} -keyout ${name}.key -out ${name}.csr -subj /CN=${name}`);
    await openssl(
      `x509 -req -in ${name}.csr -CA ca.crt -CAkey ca.key -CAcreateserial -extfile names.cnf -days 2 -out ${name}.crt`,
    );
    return { cert: join(folder, `${name}.crt`), key: join(folder, `${name}.key`) };
  };
  return { ca: join(folder, 'ca.crt'), server: await issue('server'), client: await issue('client') };
}
