import type { HubCredentials } from '../../core/remote/hub-address';

const TOKEN_ADVICE = 'Give an access token that may read it: paste it into the page, or set HF_TOKEN for the command.';

export interface Refusal {
  why: string;
  needsToken?: true;
}

/**
 * Why the Hub said no, or undefined if it gave no reason of its own. Without a token it answers 401 alike for a private
 * repository and for none. https://github.com/huggingface/huggingface_hub/blob/main/src/huggingface_hub/utils/_http.py
 */
export function hubRefusal({ status, headers }: Response, { token }: HubCredentials): Refusal | undefined {
  const forToken = (why: string): Refusal => ({ why: `${why} ${TOKEN_ADVICE}`, needsToken: true });
  const [code, message] = [headers.get('x-error-code'), headers.get('x-error-message') ?? ''];
  if (code === 'RevisionNotFound') return { why: 'the repository has no such branch, tag or commit.' };
  if (code === 'EntryNotFound') return { why: 'the repository has no such file or folder.' };
  if (code === 'GatedRepo') {
    const whose = token ? ", and this token's account has not been let in" : '';
    return forToken(`the repository is gated${whose}. Ask for access on its page.`);
  }
  if (message === 'Access to this resource is disabled.') return { why: 'the repository has been disabled.' };
  if (message.startsWith('Invalid credentials')) return forToken('the token is wrong or has expired.');
  if (code === 'RepoNotFound' || status === 401) {
    const hidden = token ? 'this token may not read it' : 'it is private';
    return forToken(
      `there is no such repository, or ${hidden}. Check the spelling, and that a dataset's name begins with datasets/.`,
    );
  }
  return undefined;
}
