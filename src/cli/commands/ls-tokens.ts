import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { findTokens } from '../../api/tokens/search';
import type { Token } from '../../api/tokens/types';
import { counted, grouped } from '../../core/text/humanize';
import { tokenText, visible } from '../../core/text/visible';
import { styled } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';
import { headline } from './describe';

const MAX_MATCHES = 50;

/** How the text is cut, and the tokens that have it. */
export async function tokenLines(checkpoint: OpenCheckpoint, text: string): Promise<string[]> {
  const { source, matches, total, cut = [], whyUncut, embedding } = await findTokens(checkpoint, text, MAX_MATCHES);
  const rowOf = (id: number): string =>
    !embedding ? '' : id >= embedding.rows ? 'none' : `${embedding.name}[${embedding.axis > 0 ? ':, ' : ''}${id}]`;
  const columns: TableColumn<Token>[] = [
    { heading: 'id', text: ({ id }) => String(id) },
    { heading: 'token', words: true, text: (token) => tokenText(token.text) },
    { heading: 'stored as', words: true, optional: true, text: ({ stored }) => tokenText(stored) },
    ...(embedding ? [{ heading: 'embedding', words: true, optional: true, text: ({ id }: Token) => rowOf(id) }] : []),
  ];
  const section = async (title: string, tokens: Token[]): Promise<string[]> => [
    '',
    styled('bold', visible(title)),
    ...(tokens.length > 0 ? await tableLines(columns, tokens) : []),
  ];
  const some = total > matches.length ? `, of which these are the best ${grouped(matches.length)}` : '';
  return [
    headline(checkpoint),
    ...(await section(whyUncut ?? `Cut into ${counted(cut.length, 'token')}`, cut)),
    ...(await section(`${counted(total, 'token')} in ${source} ${total === 1 ? 'matches' : 'match'}${some}`, matches)),
  ];
}
