// Packs pictures as MXNet's `im2rec.py --recursive --no-shuffle --pass-through` does.
import { IMAGE_HEAD_BYTES, isHiddenPath, isImagePath, isPicture } from '../../../../codecs/image-type';
import { readUpTo, type ByteSource } from '../../../../core/io/byte-source';
import { compareBytes, encodeText } from '../../../../core/io/bytes';
import { entryOf, groupBy, sumOf } from '../../../../core/collections';
import type { Note, OutputPlan } from '../../../../core/model/output';
import { folderOf } from '../../../../core/io/paths';
import { counted, listed } from '../../../../core/text/humanize';
import { fail } from '../../../../core/model/problem';
import { noteIf } from '../../write/notes';
import { IR_HEADER_BYTES, irHeaderBytes } from '../payloads/ir-header';
import { checkPayloadLength, recordBytes, RecordWriter } from './record-writer';
import { indexFile, LINE_BREAKERS, textBytes } from '../../write/text-output';

export function plan({ files, stem }: { files: readonly ByteSource[]; stem: string }): OutputPlan {
  const images = files.filter(({ path }) => isImagePath(path));
  if (images.length === 0) fail('unsupported', 'There are no pictures to pack. Drop a folder of JPEG or PNG files.');
  for (const { size, path } of images) checkPayloadLength(IR_HEADER_BYTES + size, path);
  const labels = new Map<string, number>();
  const pictures = inWalkOrder(images).map((picture) => ({
    ...picture,
    label: entryOf(labels, folderOf(picture.path), () => labels.size),
  }));
  const lines = pictures.map(
    ({ path, label }, id) => `${id}\t${label.toFixed(6)}\t${path.replace(LINE_BREAKERS, ' ')}\n`,
  );

  const writer = new RecordWriter();
  const packed: number[] = [];
  const skipped: string[] = [];
  async function* bytes(): AsyncGenerator<Uint8Array> {
    for (const [id, { source, label }] of pictures.entries()) {
      const head = await readUpTo(source, 0, IMAGE_HEAD_BYTES);
      if (!isPicture(head)) {
        skipped.push(source.path);
        continue;
      }
      packed.push(id);
      yield* writer.write({
        subject: source.path,
        length: IR_HEADER_BYTES + source.size,
        async *chunks() {
          yield irHeaderBytes([label], id);
          yield* source.stream(0, source.size);
        },
      });
    }
    if (packed.length === 0) fail('unsupported', `No file is a picture inside: ${listed(skipped)}.`);
  }
  const afterwards = (): Note[] => {
    const message = `${counted(skipped.length, 'file')} left out for not being a picture inside: ${listed(skipped)}.`;
    return [...noteIf(skipped.length > 0, 'loss', message), ...writer.splitNotes()];
  };
  const size = sumOf(images, (image) => recordBytes(IR_HEADER_BYTES + image.size));
  return {
    files: [
      { name: `${stem}.rec`, size, estimated: true, bytes },
      indexFile(stem, { count: images.length, bytes: size }, () => packed.map((id, at) => [id, writer.offsets.at(at)])),
      {
        name: `${stem}.lst`,
        size: sumOf(lines, (line) => encodeText(line).length),
        estimated: true,
        bytes: () => textBytes(packed.map((id) => lines[id])),
      },
    ],
    notes: [...leftOut(files), ...packNotes(images, labels)],
    afterwards,
  };
}

/** A folder's own files and then its subfolders, each in Python's order of strings. Paths lose the dropped folder. */
function inWalkOrder(images: ByteSource[]): { source: ByteSource; path: string }[] {
  const top = images[0].path.slice(0, images[0].path.indexOf('/') + 1);
  const root = images.every(({ path }) => path.startsWith(top)) ? top : '';
  return images
    .map((source) => {
      const path = source.path.slice(root.length);
      const folder = folderOf(path);
      return { source, path, order: encodeText(`${folder.replaceAll('/', '\0')}\0${path.slice(folder.length)}`) };
    })
    .sort((a, b) => compareBytes(a.order, b.order))
    .map(({ source, path }) => ({ source, path }));
}

function leftOut(files: readonly ByteSource[]): Note[] {
  const reasonFor = (path: string): string => {
    if (isHiddenPath(path)) return 'for being hidden, or in a folder of copies';
    return /\.gif$/i.test(path)
      ? 'because MXNet cannot decode GIF'
      : 'for not being named as JPEG, PNG, BMP, WebP or TIFF';
  };
  const paths = files.map(({ path }) => path).filter((path) => !isImagePath(path));
  return [...groupBy(paths, reasonFor)].map(([reason, own]) => ({
    kind: 'loss',
    message: `${counted(own.length, 'file')} left out ${reason}: ${listed(own, 5)}.`,
  }));
}

function packNotes(images: ByteSource[], labels: Map<string, number>): Note[] {
  const named = [...labels].map(([folder, label]) => `${label} for ${folder.slice(0, -1) || 'the top folder'}`);
  const odd = images.map(({ path }) => path).filter((path) => path.search(LINE_BREAKERS) >= 0);
  return [
    {
      kind: 'info',
      message: `${counted(images.length, 'picture')} with ${counted(labels.size, 'label')}: ${listed(named)}.`,
    },
    { kind: 'info', message: 'Pictures keep their bytes, and are in order of folder. Shuffle them when training.' },
    ...noteIf(odd.length > 0, 'change', `In the .lst, tabs and line breaks become spaces: ${listed(odd)}.`),
  ];
}
