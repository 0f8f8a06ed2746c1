import { useState, type ReactNode, type SubmitEvent } from 'react';
import { endpointOf } from '../../core/remote/hub-address';
import { usePage } from '../session/page';
import { showFailure, useSession } from '../session/session';
import { openAgain } from './address';
import './remote.css';

/** Appears once the Hub has refused for want of a token. */
export function TokenForm(): ReactNode {
  const isWanted = useSession((session) => session.phase === 'failed' && session.needsToken);
  const [token, setToken] = useState('');
  if (!isWanted) return null;
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    usePage.setState(({ hub }) => ({ hub: { ...hub, token } }));
    openAgain().catch(showFailure);
  };
  return (
    <form className="offer token-form" onSubmit={submit}>
      <div className="row">
        <input
          type="password"
          autoComplete="off"
          data-testid="hub-token"
          aria-label="Access token"
          placeholder="Access token: hf_…"
          value={token}
          onChange={(event) => setToken(event.target.value)}
        />
        <button className="primary" disabled={token.trim() === ''}>
          Open with this token
        </button>
      </div>
      <p className="muted">
        It is sent to <b>{new URL(endpointOf(usePage.getState().hub)).host}</b> alone, and forgotten when this page is
        closed or reloaded.
      </p>
    </form>
  );
}
