// A CRC is a remainder of polynomials, so that of two joined messages follows from their own and the second's length.

/** Reflected CRCs keep the constant term in the top bit. */
const ONE = 2 ** 31;

function times(a: number, b: number, polynomial: number): number {
  let product = 0;
  for (let term = ONE; term !== 0; term >>>= 1) {
    if (a & term) product ^= b;
    b = (b >>> 1) ^ (b & 1 ? polynomial : 0);
  }
  return product;
}

export function joinCrcs(first: number, second: number, secondBytes: number, polynomial: number): number {
  let shifted = first;
  // Each byte multiplies by x^8.
  for (let [bytes, power] = [secondBytes, ONE >>> 8]; bytes > 0; bytes = Math.floor(bytes / 2)) {
    if (bytes % 2 === 1) shifted = times(shifted, power, polynomial);
    power = times(power, power, polynomial);
  }
  return (shifted ^ second) >>> 0;
}
