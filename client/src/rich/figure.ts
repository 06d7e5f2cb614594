// How much room a Metric's number needs, so that its type can shrink before the number would break.

/** A longer word with a digit in it is an id or a sentence with no spaces, and may break. */
const LONGEST_NUMBER = 24;

export interface Figure {
  /** Whether all of the text is one number, with its unit. */
  isWhole: boolean;
  /** The width of its longest number, in a wide bold font. */
  ems: number;
}

export function readFigure(text: string): Figure | undefined {
  const isWhole = text.length <= LONGEST_NUMBER && !/\p{L}{4}/u.test(text);
  const numbers = (isWhole ? [text] : text.split(" ")).filter(
    (word) => /\p{Nd}/u.test(word) && word.length <= LONGEST_NUMBER,
  );
  const widths = numbers.map((word) => [...word].reduce((sum, sign) => sum + emsOf(sign), 0));
  return widths.length > 0 ? { isWhole, ems: Math.max(...widths) } : undefined;
}

function emsOf(sign: string): number {
  if (/[\s.,:'’]/.test(sign)) return 0.38;
  return /[\p{Nd}\p{Sc}]/u.test(sign) ? 0.7 : 1;
}
