// The console's elements for this project's own components. Their schemas are in catalog/.
export default ({ A2uiLitElement, CommonSchemas, css, html, z }) => {
  const api = { name: "Highlight", schema: z.object({ label: CommonSchemas.DynamicString }) };

  class Highlight extends A2uiLitElement {
    static styles = css`
      mark {
        padding: 0.1em 0.6em;
        border-radius: 1em;
      }
    `;
    api = api;

    render() {
      return html`<mark>${this.controller.props.label}</mark>`;
    }
  }

  return [{ ...api, tagName: "app-highlight", element: Highlight }];
};
