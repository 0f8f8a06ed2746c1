/** What is known of a model. */
export interface ModelDescription {
  architecture?: string;
  /** Tied ones count once, and quantized ones at their own size. Optimizer state, masks and counters do not count. Absent if some weights are packed in an unknown way. */
  parameters?: number;
  layers?: number;
  /** The type that most of the parameters are stored in. */
  precision?: string;
  adapter?: AdapterDescription;
  components?: ({ name: string } & ModelDescription)[];
}

export interface AdapterDescription {
  /** Such as LoRA, rsLoRA or DoRA. */
  method: string;
  /** Each value once. Modules can have their own. */
  ranks: number[];
  alphas: number[];
  /** The kinds of module that it updates, such as q_proj. */
  targets: string[];
  /** What its config calls the base. */
  base?: string;
  /** Why it cannot be merged. */
  refusal?: string;
}
