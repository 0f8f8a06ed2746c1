/** Plain English with no names or figures, some 64 tokens in the usual vocabularies. */
export const DEFAULT_TEXT =
  'The town library opens at nine in the morning. People come in to read the newspaper, to borrow books, or just to get out of the rain. ' +
  'In the afternoon, the children arrive from school and sit down to do their homework. When it gets dark, the librarian turns off the lights and goes home.';

/** The relative L2 up to which two models compute the same. The order of float32 sums alone gives about 1e-6. */
export const DEFAULT_TOLERANCE = 1e-4;
