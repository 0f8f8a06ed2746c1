// An option of a conversion, as plain data. The dialog's field, the command's flag and the library's key follow from it.
export interface Option {
  /** The library's key. `shardSize` is the command's `--shard-size`. */
  name: string;
  /** What the dialog calls the control. */
  label: string;
  type: keyof GivenAs;
  /** A sentence for `--help` and for a tooltip. */
  help: string;
  /** What `--help` calls its value. */
  argument?: string;
  /** The title of its line in the dialog. Neighbours with one title share the line. */
  line?: string;
  /** The words after the control. */
  suffix?: string;
  placeholder?: string;
  /** For an integer: the least value, which is also the default. */
  min?: number;
  /** For a choice. */
  choices?: readonly string[];
  /** For a choice: other spellings in lower case, each with what it means. */
  aliases?: Readonly<Record<string, string>>;
}

/** By type of option, what a caller may give. Text is read as a user types it. */
export interface GivenAs {
  switch: boolean;
  integer: number | string;
  /** Above zero. */
  size: number | string;
  text: string;
  /** Text of many lines. The command also takes the path of a file that has it. */
  document: string;
  choice: string;
  /** The name of one of the source's tensors. */
  tensor: string;
  tensors: readonly string[];
  /** Each is a filter, as the table takes one. */
  filters: readonly string[];
  /** Record numbers, such as "0-99, 250". */
  records: string;
  /** Keys of the source's metadata. */
  keys: readonly string[];
  /** Each is KEY=VALUE. */
  pairs: readonly string[];
  renames: readonly { pattern: string; replacement: string }[];
}

/** What a caller may give for these options. */
export type Given<Declared extends Option> = { [One in Declared as One['name']]?: GivenAs[One['type']] };
