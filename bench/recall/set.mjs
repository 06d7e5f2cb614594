// The questions and passages of the trials of recall. All are model-written.
//
// A language's file has its questions, each with the one passage that answers it, and the parts
// from which the other passages are composed.

import { readFileSync } from "node:fs";

export const LANGUAGES = { en: "English", ru: "Russian", ja: "Japanese" };

function sections(language) {
  const file = readFileSync(new URL(`${language}.txt`, import.meta.url), "utf8");
  const parts = file
    .split(/^# /m)
    .slice(1)
    .map((part) => part.trim().split("\n"));
  return Object.fromEntries(parts.map(([title, ...lines]) => [title, lines]));
}

export const QUESTIONS = Object.keys(LANGUAGES).flatMap((language) =>
  ["in other words", "in shared words"].flatMap((kind) =>
    sections(language)[kind].map((line) => {
      const [question, answer] = line.split(" | ");
      return { language, question, answer, sharesWords: kind === "in shared words" };
    }),
  ),
);

/** `count` different passages that answer no question, the same ones each time. */
export function distractors(count) {
  let seed = 1;
  const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
  const languages = Object.keys(LANGUAGES).map(sections);
  const passages = new Set();
  while (passages.size < count) {
    const { subjects, rules, who, endings } = languages[passages.size % languages.length];
    const [subject, person, ending] = [subjects, who, endings].map(([all]) =>
      pick(all.split("; ")),
    );
    const parts = { subject, who: person, number: pick([2, 3, 4, 5, 6, 7, 8, 9]) };
    passages.add(`${pick(rules).replace(/{(\w+)}/g, (_, name) => parts[name])} ${ending}`);
  }
  return [...passages];
}

/** Throws unless each question shares a word with its answer just when its file says so. */
export async function checkSharedWords(sql) {
  const segmenter = new Intl.Segmenter("ja", { granularity: "word" });
  // Postgres stems and drops the stop words of English and Russian. Japanese has its own in hiragana.
  const stems = (text) => {
    const words = [...segmenter.segment(text.toLowerCase().replaceAll("ё", "е"))]
      .filter(({ isWordLike, segment }) => isWordLike && !/^\p{sc=Hiragana}+$/u.test(segment))
      .map(({ segment }) => segment);
    return `tsvector_to_array(to_tsvector('russian', $$${words.join(" ")}$$))`;
  };
  const tests = QUESTIONS.map(
    ({ question, answer }) => `SELECT ${stems(question)} && ${stems(answer)}`,
  );
  const shares = (await sql(...tests)).split("\n");
  const wrong = QUESTIONS.filter(
    ({ sharesWords }, index) => sharesWords !== (shares[index] === "t"),
  );
  if (wrong.length > 0) {
    throw new Error(
      `These are in the wrong section:\n${wrong.map((it) => it.question).join("\n")}`,
    );
  }
}
