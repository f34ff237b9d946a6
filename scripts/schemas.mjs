import { writeFileSync } from 'node:fs';
import { jsonSchemas } from '../dist/schemas.js';

for (const [file, schema] of Object.entries(jsonSchemas())) {
  writeFileSync(`schemas/${file}`, `${JSON.stringify(schema, null, 2)}\n`);
}
