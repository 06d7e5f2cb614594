export { copyCode } from "./copy-code.js";
export { markdownToHtml, type ProseOptions, proseToHtml } from "./markdown.js";
export { markdownStyles } from "./styles.js";
