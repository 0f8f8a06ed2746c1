/** What is known of a model. */
export interface ModelDescription {
  architecture?: string;
  /** Tied ones count once, and quantized ones at their own size. Optimizer state, masks and counters do not count. */
  parameters: number;
  layers?: number;
  /** The type that most of the parameters are stored in. */
  precision?: string;
  components?: ({ name: string } & ModelDescription)[];
}
