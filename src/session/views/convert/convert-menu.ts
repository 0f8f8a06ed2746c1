// What the dialog can offer for the open files.
import { hasPublicMetadata } from '../../../api/convert/metadata';
import { chooseOffer, defaultName, offersFor, writesModel, type ConversionSource } from '../../../api/convert/outputs';
import { PERMUTE_PRESETS, type PermutePreset } from '../../../convert/permute';
import { FLOAT_TYPES } from '../../../models/recipes/cast';
import { partsAmong } from '../../../convert/root';
import { groupBy } from '../../../core/collections';
import type { Format } from '../../../formats/format';
import type { Option } from '../../../formats/option';
import { applicableTo, type Applicable } from './applicable';

const MAX_KEYS = 200;

export interface ConvertMenu {
  targets: MenuTarget[];
  defaultTarget: string;
  /** The output that packs images, if there are any. */
  packing?: { to: string; content: string };
  /** A folder beside the data in which the output may be saved. */
  outputFolder?: string;
  /** How many weights are computed from packed parts. */
  quantized: number;
  /** The base's name, if an adapter is merged into it. */
  mergesInto?: string;
  /** How many steps the checkpoint's run has. */
  runSteps: number;
  /** What could be the root. */
  parts: string[];
  metadata: { key: string; preview: string }[];
  applicable: Applicable;
  casts: readonly string[];
  presets: readonly PermutePreset[];
}

export interface MenuTarget {
  id: string;
  label: string;
  /** The first is the default. */
  outputs: MenuOutput[];
}

export interface MenuOutput {
  id: string;
  label: string;
  defaultName: string;
  options: readonly Option[];
  /** It takes the options that all tensor formats share. */
  changesTensors: boolean;
  /** It has a config and a tokenizer, or their like. */
  isModel: boolean;
  packsImages: boolean;
}

export function menuOf(source: ConversionSource): Omit<ConvertMenu, 'runSteps'> {
  const offers = offersFor(source);
  // Metadata is either copied unless it is dropped, or left unless it is kept.
  const idleFor = ({ id }: Format): string =>
    source.checkpoint &&
    (id === 'gguf' ? source.checkpoint.found.format.id === id : hasPublicMetadata(source.checkpoint))
      ? 'keepMetadata'
      : 'dropMetadata';
  const packer = offers.find(({ output }) => output.from === 'images');
  return {
    targets: [...groupBy(offers, ({ target }) => target.id).values()].map((own) => ({
      ...own[0].target,
      outputs: own.map((offer) => ({
        id: offer.output.id,
        label: offer.output.label,
        defaultName: defaultName(source, offer),
        options: offer.output.options.filter(({ name }) => name !== idleFor(offer.format)),
        changesTensors: offer.output.from === 'tensors' && Boolean(source.checkpoint?.entries.length),
        isModel: writesModel(offer, source),
        packsImages: offer.output.from === 'images',
      })),
    })),
    defaultTarget:
      source.adapter && source.checkpoint?.folder.config ? 'huggingface' : chooseOffer(source, {}).target.id,
    packing: packer && { to: packer.target.id, content: packer.output.id },
    outputFolder: source.origin.platform.outputFolder,
    quantized: source.checkpoint?.weights.filter(({ recipe }) => recipe).length ?? 0,
    mergesInto: source.adapter && source.checkpoint?.found.name,
    parts: partsAmong(source.checkpoint?.entries.map(({ tensor }) => tensor.name) ?? []),
    metadata: Object.entries(source.checkpoint?.metadata ?? {})
      .slice(0, MAX_KEYS)
      .map(([key, value]) => ({ key, preview: typeof value === 'object' ? '…' : String(value).slice(0, 100) })),
    applicable: applicableTo(source),
    casts: FLOAT_TYPES,
    presets: PERMUTE_PRESETS,
  };
}
