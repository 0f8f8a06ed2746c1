/** What is known of a model. */
export interface ModelDescription {
  architecture?: string;
  /** Tied ones count once, and quantized ones at their own size. Optimizer state, masks and counters do not count. Absent if some weights are packed in an unknown way. */
  parameters?: number;
  layers?: number;
  /** The type that most of the parameters are stored in. */
  precision?: string;
  components?: ({ name: string } & ModelDescription)[];
}
