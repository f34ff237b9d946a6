import type { JSX } from 'preact';
import { Notice } from '../parts/badges.js';
import { PageTitle } from '../parts/shell.js';
import { hasToken, signIn } from './client.js';

export function SignIn(): JSX.Element {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    signIn(String(new FormData(event.target as HTMLFormElement).get('token')).trim());
  };
  return (
    <form class="card form sign-in" onSubmit={submit}>
      <PageTitle title="Sign in" />
      <p class="muted">
        Enter the <code>KUBEFLAP_SERVE_TOKEN</code> that this server was started with. It is kept until you close the
        tab.
      </p>
      <label>
        Token
        <input type="password" name="token" required pattern="\s*[\w.~+\/\-]+=*\s*" autocomplete="current-password" />
      </label>
      {hasToken() && <Notice tone="critical">That is not the token.</Notice>}
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}
