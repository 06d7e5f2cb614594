const sheets = new Map<string, CSSStyleSheet>();

/**
 * Adds rules to the document or shadow root that holds a node, once. Unlike a `<style>` element,
 * a constructed sheet is allowed by a strict Content-Security-Policy.
 */
export function adoptStyles(node: Node, rules: string): void {
  let sheet = sheets.get(rules);
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(rules);
    sheets.set(rules, sheet);
  }
  const top = node.getRootNode();
  const root = top instanceof ShadowRoot ? top : document;
  // First, so that a project's own sheet wins.
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.unshift(sheet);
}
