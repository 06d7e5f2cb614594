/**
 * Text in which `{name}` stands for a value. One that depends on `{count}` has a form for each
 * plural category of its language.
 */
export type Label = string | ({ other: string } & Partial<Record<Intl.LDMLPluralRule, string>>);
