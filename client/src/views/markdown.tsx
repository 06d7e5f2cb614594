/** @jsxRuntime classic */
/** @jsx h */
import { markdownToHtml } from "../prose/markdown.js";
import { classes, h, type ViewElement } from "./h.js";

export function Markdown(props: { text: string; id?: string; className?: string }): ViewElement {
  const { text, id, className } = props;
  const html = { __html: markdownToHtml(text) };
  return <div id={id} className={classes("sf-text", className)} dangerouslySetInnerHTML={html} />;
}
