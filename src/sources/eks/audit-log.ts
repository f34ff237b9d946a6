import {
  CloudWatchLogsClient,
  FilterLogEventsCommand,
  type FilterLogEventsCommandOutput,
  type FilterLogEventsRequest,
} from '@aws-sdk/client-cloudwatch-logs';
import { UsageError } from '../../base/errors.js';
import { rest } from '../live.js';
import type { EksCluster } from './settings.js';

export interface LogEvent {
  id: string;
  /** CloudWatch's timestamp, in milliseconds. */
  time: number;
  message: Buffer;
}

/** Milliseconds, both inclusive. */
export type TimeRange = [from: number, to: number];

const WRITES_ONLY =
  '{ $.stage = "ResponseComplete" && ($.verb = "create" || $.verb = "update" || $.verb = "patch" || $.verb = "delete*") }';
const THROTTLED = new Set(['ThrottlingException', 'LimitExceededException', 'TooManyRequestsException']);
const LONGEST_BACKOFF_MS = 10_000;

/** One EKS cluster's audit log in CloudWatch Logs. */
export class EksAuditLog {
  private constructor(
    readonly client: CloudWatchLogsClient,
    private readonly group: string,
  ) {}

  static async open({ cluster, region, roleArn, externalId }: EksCluster): Promise<EksAuditLog> {
    // Without a time-out, a connection that has silently died would be waited on for ever.
    const clientConfig = { region, requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 } };
    const params = roleArn && { RoleArn: roleArn, RoleSessionName: 'kubeflap', ExternalId: externalId };
    const credentials = params
      ? (await import('@aws-sdk/credential-providers')).fromTemporaryCredentials({ params, clientConfig })
      : undefined;
    return new EksAuditLog(new CloudWatchLogsClient({ ...clientConfig, credentials }), `/aws/eks/${cluster}/cluster`);
  }

  /** The writes in a range, page by page. An empty page is not the end: only a missing token is. */
  async *pages([startTime, endTime]: TimeRange, signal: AbortSignal): AsyncGenerator<LogEvent[]> {
    const query = {
      logGroupName: this.group,
      logStreamNamePrefix: 'kube-apiserver-audit',
      filterPattern: WRITES_ONLY,
      interleaved: true,
      startTime,
      endTime,
    };
    let nextToken: string | undefined;
    do {
      const page = await this.#fetch({ ...query, nextToken }, signal);
      yield (page.events ?? []).map(({ logStreamName, eventId, timestamp = startTime, message = '' }) => ({
        id: `${logStreamName} ${eventId}`,
        time: timestamp,
        message: Buffer.from(message),
      }));
      nextToken = page.nextToken;
    } while (nextToken);
  }

  /** What to tell a user whose first request failed, if trying again cannot help. */
  explain(error: unknown): UsageError | undefined {
    const { name, message } = error as Error;
    if (name === 'ResourceNotFoundException') {
      return new UsageError(
        `CloudWatch has no log group ${this.group}. Check the cluster's name and region, and that its audit log is on.`,
      );
    }
    if (message === 'Region is missing') return new UsageError('no AWS region is set. Give --region or AWS_REGION.');
    if (name === 'CredentialsProviderError') return new UsageError(`no AWS credentials were found: ${message}`);
    const isRefusal = /^(AccessDenied|UnrecognizedClient|InvalidClientTokenId|InvalidSignature|ExpiredToken)/.test(
      name,
    );
    return isRefusal ? new UsageError(`AWS refused to let kubeflap read ${this.group}: ${message}`) : undefined;
  }

  /** The quota is shared by the whole account, so throttling can outlast the SDK's few retries. */
  async #fetch(request: FilterLogEventsRequest, signal: AbortSignal): Promise<FilterLogEventsCommandOutput> {
    for (let backoff = 500; ; backoff = Math.min(backoff * 2, LONGEST_BACKOFF_MS)) {
      try {
        return await this.client.send(new FilterLogEventsCommand(request), { abortSignal: signal });
      } catch (error) {
        if (!THROTTLED.has((error as Error).name)) throw error;
        await rest(backoff * (0.5 + Math.random() / 2), signal);
      }
    }
  }
}
