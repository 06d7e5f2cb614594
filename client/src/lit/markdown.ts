import MarkdownIt from "markdown-it";

// A2UI's Markdown has no HTML, images or links, and the server checks no URL inside a text.
// So start from nothing and allow only what cannot load or run anything.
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
