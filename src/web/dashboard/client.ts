import { useEffect, useState } from 'preact/hooks';
import { SECOND } from '../../base/time.js';
import type { LiveView } from '../../server/live-view.js';

const TOKEN_KEY = 'kubeflap-token';
const REFRESH_EVENT = 'refresh';
const REFRESH_EVERY = 2 * SECOND;
const TIMEOUT = 12 * SECOND;

export class Unauthorized extends Error {}

export function hasToken(): boolean {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

export function signIn(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
  dispatchEvent(new Event(REFRESH_EVENT));
}

async function request(method: string, path: string, body?: unknown): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(path, {
    method,
    headers: { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT),
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Unauthorized('the token is missing or wrong');
  const { error } = await response.json().catch(() => ({ error: `status ${response.status}` }));
  throw new Error(error);
}

type Change = (method: string, path: string, body?: unknown) => Promise<boolean>;

/** Changes something through the API, then refreshes the view. */
export function useChange(): [change: Change, failure?: string] {
  const [failure, setFailure] = useState<string>();
  const change: Change = async (method, path, body) => {
    try {
      await request(method, `api/v1/${path}`, body);
      setFailure(undefined);
      dispatchEvent(new Event(REFRESH_EVENT));
      return true;
    } catch (error) {
      setFailure(`That did not work: ${(error as Error).message}`);
      return false;
    }
  };
  return [change, failure];
}

/** Keeps the view for `query` current. After an error the last good one stays, and the attempts go on. */
export function useLiveView(query: string): { view?: LiveView; error?: Error } {
  const [state, setState] = useState<{ view?: LiveView; error?: Error }>({});
  useEffect(() => {
    let latest = 0;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const load = async (): Promise<void> => {
      const attempt = ++latest;
      clearTimeout(timer);
      const result = await request('GET', `view?${query}`)
        .then(async (response) => ({ view: (await response.json()) as LiveView, error: undefined }))
        .catch((error: Error) => ({ error }));
      if (attempt !== latest) return;
      setState((previous) => ({ ...previous, ...result }));
      // Also in a background tab, whose title is then all that anybody sees.
      if (!(result.error instanceof Unauthorized)) timer = setTimeout(load, REFRESH_EVERY);
    };
    const listening = new AbortController();
    addEventListener(REFRESH_EVENT, load, { signal: listening.signal });
    document.addEventListener('visibilitychange', load, { signal: listening.signal });
    load();
    return () => {
      latest++;
      clearTimeout(timer);
      listening.abort();
    };
  }, [query]);
  return state;
}
