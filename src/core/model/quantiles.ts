/** The quantiles that are kept of every tensor. */
export const QUANTILES = [0.01, 0.25, 0.5, 0.75, 0.99];
