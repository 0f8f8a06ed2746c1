import { useState, type ReactNode, type SubmitEvent } from 'react';
import { withScheme } from '../../core/remote/url-text';
import { showFailure } from '../session/session';
import { openUrls } from './address';
import './remote.css';

/** Several URLs may be pasted at once, since each signed shard has its own. */
export function urlsIn(text: string): string[] {
  const urls = text.trim().split(/\s+(?=(?:https?|hf):\/\/)/);
  return urls.map((url) => withScheme(url) ?? url);
}

export function UrlForm(): ReactNode {
  const [text, setText] = useState(() => new URLSearchParams(location.search).getAll('url').join(' '));
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    openUrls(urlsIn(text)).catch(showFailure);
  };
  return (
    <form className="row url-form" onSubmit={submit}>
      <input
        type="text"
        inputMode="url"
        spellCheck={false}
        data-testid="open-url"
        aria-label="URL of a checkpoint"
        placeholder="Or paste a URL, or hf://owner/repo"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <button disabled={text.trim() === ''}>Open URL</button>
    </form>
  );
}
