export type Trend = "up" | "down" | "flat";

const SIGNS: [Trend, RegExp][] = [
  ["up", /^(?:[▲↑↗]\s*|(?=\+\s?\p{Sc}?\d))/u],
  ["down", /^(?:[▼↓↘]\s*|(?=[-−–]\p{Sc}?\d))/u],
  ["flat", /^(?:→\s*|(?=±\s?\d))/u],
];

/** The trend that a metric's note starts with, and the note without its arrow, which is drawn. */
export function readTrend(note: string): { trend?: Trend; text: string } {
  const [trend, sign] = SIGNS.find(([, pattern]) => pattern.test(note)) ?? [];
  return { trend, text: sign ? note.replace(sign, "") : note };
}
