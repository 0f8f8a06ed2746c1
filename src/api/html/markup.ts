import { visible } from '../../core/text/visible';

/** Text that is already HTML. Only `html` makes one. */
export interface Markup {
  readonly markup: string;
}

type Content = Markup | string | number | false | null | undefined | readonly Content[];

function rendered(content: Content): string {
  if (content === false || content === null || content === undefined) return '';
  if (typeof content !== 'object')
    return visible(String(content)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return 'markup' in content ? content.markup : content.map(rendered).join('');
}

/** Whatever is put into the template is escaped, so names and messages from a file stay text. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return { markup: parts.map((part, at) => part.replace(/\n\s*/g, '\n') + rendered(contents[at])).join('') };
}
