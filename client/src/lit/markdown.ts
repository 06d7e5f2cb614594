import MarkdownIt from "markdown-it";

// The server checks the URLs in a Text component, but not those in prose, so prose must draw no
// links or pictures. A2UI's Markdown has none either, so one parser serves both: it starts from
// nothing and allows only what cannot load or run anything.
const parser = new MarkdownIt("zero", { breaks: true }).enable([
  "backticks",
  "blockquote",
  "emphasis",
  "escape",
  "fence",
  "heading",
  "list",
  "newline",
  "strikethrough",
]);

/** HTML for an agent's text, with everything but simple Markdown escaped. */
export function markdownToHtml(text: string): string {
  return parser.render(text);
}
