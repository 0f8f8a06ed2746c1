import type { HubCredentials } from './hub-address';

/** The page offers its field for a token beside a message with these words. */
export const TOKEN_ADVICE = 'Give an access token that may read it';

/**
 * Why the Hub said no, or undefined if it gave no reason of its own. Without a token it answers 401 alike for a private
 * repository and for none. https://github.com/huggingface/huggingface_hub/blob/main/src/huggingface_hub/utils/_http.py
 */
export function hubRefusal({ status, headers }: Response, { token }: HubCredentials): string | undefined {
  const advice = `${TOKEN_ADVICE}: paste it into the page, or set HF_TOKEN for the command.`;
  const [code, message] = [headers.get('x-error-code'), headers.get('x-error-message') ?? ''];
  if (code === 'RevisionNotFound') return 'the repository has no such branch, tag or commit.';
  if (code === 'EntryNotFound') return 'the repository has no such file or folder.';
  if (code === 'GatedRepo') {
    const whose = token ? ", and this token's account has not been let in" : '';
    return `the repository is gated${whose}. Ask for access on its page. ${advice}`;
  }
  if (message === 'Access to this resource is disabled.') return 'the repository has been disabled.';
  if (message.startsWith('Invalid credentials')) return `the token is wrong or has expired. ${advice}`;
  if (code === 'RepoNotFound' || status === 401) {
    const hidden = token ? 'this token may not read it' : 'it is private';
    return `there is no such repository, or ${hidden}. Check the spelling, and that a dataset's name begins with datasets/. ${advice}`;
  }
  return undefined;
}
