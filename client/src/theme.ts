/** The `--surfaced-*` properties that a page may set, with their defaults, as CSS declarations. */
export const themeVariables = `
  --text: var(--surfaced-text, light-dark(#1d2125, #e9ebee));
  --muted: var(--surfaced-muted, light-dark(#5d6670, #a2abb5));
  --panel: var(--surfaced-panel, light-dark(#fff, #1e2227));
  --line: var(--surfaced-line, light-dark(#dde1e6, #383f47));
  --accent: var(--surfaced-accent, light-dark(#1f5fd1, #8ab4ff));
  --on-accent: var(--surfaced-on-accent, light-dark(#fff, #10151c));
  --good: var(--surfaced-good, light-dark(#1d7343, #6fd39a));
  --wait: var(--surfaced-wait, light-dark(#94590a, #f0b95c));
  --bad: var(--surfaced-bad, light-dark(#b3261e, #ff9a91));
  --radius: var(--surfaced-radius, 14px);
  --control-radius: calc(var(--radius) * 0.65);
  --soft: color-mix(in srgb, var(--text) 4%, var(--panel));
`;

/** Begins the rules' variables with `sf-`, since many a project has an `--accent` already. */
export function withOwnVariables(rules: string): string {
  return rules.replaceAll(/--(?!surfaced-)(?=[a-z])/g, "--sf-");
}
