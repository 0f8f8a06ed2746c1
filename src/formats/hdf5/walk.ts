// Goes through a file's groups. Damage costs only what lies behind it.
import { trailingBytes } from '../../codecs/unclaimed';
import { entryOf } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import type { Checkpoint } from '../../core/model/checkpoint';
import { checkLimit } from '../../core/model/limits';
import type { Metadata } from '../../core/model/metadata';
import { failWith, isError, warning, type Problem, type ProblemCode } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { listed } from '../../core/text/humanize';
import { compareNames } from '../../core/text/natural-order';
import { Attributes } from './attributes';
import { Datasets } from './dataset';
import { Strings } from './strings';
import { isDamage, openFile, type Hdf5File, type OnLoss } from './structures/file';
import { isGroup, readLinks, type Link } from './structures/links';
import { ObjectHeader } from './structures/object-header';

export interface Hdf5Contents extends Omit<Checkpoint, 'metadata'> {
  /** By the path of the group or dataset that has them. The root's is empty. */
  attributes: Map<string, Metadata>;
  /** Where the links that are not followed lead, by their paths. */
  links: Map<string, string>;
}

/** An object is read once, however many names it has. */
interface Member {
  tensor?: Tensor;
  links: Link[];
}

/** `base` is where the superblock is. */
export async function readContents(source: ByteSource, base: number): Promise<Hdf5Contents> {
  const { file, root, problems } = await openFile(source, base);
  const walk = new Walk(file);
  const ending: Problem[] = [];
  await walk.visit('', root, []).catch((thrown: unknown) => {
    if (!isDamage(thrown) || walk.tensors.length === 0) throw thrown;
    ending.push({ ...thrown.problem, message: `${thrown.message} Any later datasets are not listed.` });
  });
  const { tensors, attributes, links } = walk;
  const own = [...walk.problems(), ...ending];
  const errors = own.filter(isError);
  if (errors.length > 0 && tensors.length + attributes.size === 0) failWith(errors);
  // A cut that has cost some datasets is reported with their names, and not again.
  const isCutReported = own.some(({ code }) => code === 'truncated');
  const ofSuperblock = problems.filter(
    (problem) => !(isCutReported && isError(problem) && problem.code === 'truncated'),
  );
  return {
    files: [{ path: source.path, size: source.size, role: 'HDF5 file', rest: 'header' }],
    tensors,
    attributes,
    links,
    problems: [...ofSuperblock, ...own, ...(await trailingBytes(source, file.superblock.end))],
  };
}

const quoted = (path: string): string => `"${path || '/'}"`;

class Walk {
  readonly tensors: Tensor[] = [];
  readonly attributes = new Map<string, Metadata>();
  readonly links = new Map<string, string>();
  readonly #file: Hdf5File;
  readonly #attributes: Attributes;
  readonly #datasets: Datasets;
  readonly #members = new Map<number, Member>();
  /** By message. */
  readonly #losses = new Map<string, { problem: Problem; lost: Set<string> }>();
  readonly #external: string[] = [];
  #repeats = 0;

  constructor(file: Hdf5File) {
    const strings = new Strings(file);
    this.#file = file;
    this.#attributes = new Attributes(file, strings);
    this.#datasets = new Datasets(file, strings);
  }

  /** `above` has the groups that lead to it. */
  async visit(path: string, address: number, above: [address: number, path: string][]): Promise<void> {
    const { path: subject } = this.#file.source;
    this.#file.spend(path.length);
    checkLimit('nesting', above.length, subject);
    const cycle = above.find(([other]) => other === address);
    if (cycle) return void this.links.set(path, `/${cycle[1]}`);

    const known = this.#members.get(address);
    if (known) checkLimit('repeatedLinks', ++this.#repeats, subject);
    const member = known ?? (await this.#file.attempt(this.#losing(quoted(path)), () => this.#read(path, address)));
    if (!member) return;
    this.#members.set(address, member);
    const { tensor } = member;
    if (tensor) this.tensors.push(known ? { ...tensor, name: path, tiedTo: tensor.name } : tensor);
    checkLimit('tensors', this.tensors.length, subject);
    const within: typeof above = [...above, [address, path]];
    for (const link of member.links) {
      const inner = path === '' ? link.name : `${path}/${link.name}`;
      if ('address' in link) await this.visit(inner, link.address, within);
      else {
        this.#file.spend(inner.length);
        if (known) checkLimit('repeatedLinks', ++this.#repeats, subject);
        this.links.set(inner, link.target);
        if (link.isExternal) this.#external.push(`"${inner}" (${link.target})`);
      }
    }
  }

  async #read(path: string, address: number): Promise<Member> {
    const header = await ObjectHeader.read(this.#file, address);
    const attributes = await this.#attributes.of(header, this.#losing(`attributes of ${quoted(path)}`));
    if (Object.keys(attributes).length > 0) this.attributes.set(path, attributes);
    if (isGroup(header)) {
      const links = await readLinks(this.#file, header, this.#losing(`members of ${quoted(path)}`));
      return { links: links.sort((a, b) => compareNames(a.name, b.name)) };
    }
    const isNamedType = header.has('datatype') && !header.has('dataspace') && !header.has('layout');
    return { tensor: isNamedType ? undefined : await this.#datasets.tensor(path, header, attributes), links: [] };
  }

  #losing(what: string): OnLoss {
    return (problem) => entryOf(this.#losses, problem.message, () => ({ problem, lost: new Set() })).lost.add(what);
  }

  problems(): Problem[] {
    const file = this.#file.source.path;
    const note = (code: ProblemCode, items: string[], what: string): Problem[] =>
      items.length > 0 ? [warning(code, `${file} has ${what}: ${listed(items)}.`, { file })] : [];
    const unwritten = this.#datasets.unwritten.map(quoted);
    return [
      ...[...this.#losses.values()].map(({ problem, lost }) => ({
        ...problem,
        message: `${problem.message} Not listed: ${listed([...lost])}.`,
      })),
      ...note('unsupported', this.#external, 'links into other files, which are not followed'),
      ...note('gap', unwritten, 'datasets that were never written, and show only their fill value'),
    ];
  }
}
