import * as z from 'zod';
import { Notification } from './alerts/notification.js';
import { CheckResult } from './check/result.js';
import { DetectionSettings } from './detect/settings.js';
import { Story } from './explain/story.js';
import { Report } from './incident/report.js';
import { PipelineSettings } from './pipeline/settings.js';

/** The files under `schemas/`. Read as input, the schemas of our own output allow fields that later releases add. */
export function jsonSchemas(): Record<string, unknown> {
  const schemas: Record<string, z.ZodType> = {
    'check.schema.json': CheckResult,
    'config.schema.json': DetectionSettings,
    'explain.schema.json': Story,
    'pipeline.schema.json': PipelineSettings,
    'report.schema.json': Report,
    'webhook.schema.json': Notification,
  };
  return Object.fromEntries(
    Object.entries(schemas).map(([file, schema]) => [file, z.toJSONSchema(schema, { io: 'input' })]),
  );
}
