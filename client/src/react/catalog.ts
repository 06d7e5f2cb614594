import {
  type Catalog,
  type ComponentApi,
  type ComponentContext,
  GenericBinder,
  type InferredComponentApiSchemaType,
  type ResolveA2uiProps,
} from "@a2ui/web_core/v0_9";
import { createElement, type FC, type ReactNode, useMemo, useSyncExternalStore } from "react";

import {
  BASIC_CATALOG_ID,
  BASIC_VIEWS,
  catalogOf,
  RICH_CATALOG_ID,
  RICH_VIEWS,
} from "../views/catalog.js";
import { reactComponentOf } from "./component.js";

export interface RenderProps {
  context: ComponentContext;
  /** Draws a child. Those of a template each have a `basePath`. */
  buildChild(id: string, basePath?: string): ReactNode;
}

export interface ReactComponentApi extends ComponentApi {
  render: FC<RenderProps>;
}

/** Joins a project's schema to its React component, which gets props with their bindings resolved. */
export function defineComponent<Api extends ComponentApi>(
  api: Api,
  Component: FC<RenderProps & { props: ResolveA2uiProps<InferredComponentApiSchemaType<Api>> }>,
): ReactComponentApi {
  function Bound({ context, buildChild }: RenderProps): ReactNode {
    const { subscribe, snapshot } = useMemo(() => {
      const binder = new GenericBinder(context, api.schema);
      return {
        subscribe: (changed: () => void) => binder.subscribe(changed).unsubscribe,
        snapshot: () => binder.snapshot as never,
      };
    }, [context]);
    const props = useSyncExternalStore(subscribe, snapshot, snapshot);
    return createElement(Component, { props, context, buildChild });
  }
  return { name: api.name, schema: api.schema, render: Bound };
}

/** The rich catalog plus a project's own components, under the id that the server's catalog has. */
export function extendRichCatalog(
  id: string,
  own: ReactComponentApi[],
): Catalog<ReactComponentApi> {
  return catalogOf(id, [...RICH_VIEWS.map(reactComponentOf), ...own]);
}

export const richCatalog = extendRichCatalog(RICH_CATALOG_ID, []);

/** A2UI's basic catalog, in the look of the rich one. */
export const basicCatalog = catalogOf(BASIC_CATALOG_ID, BASIC_VIEWS.map(reactComponentOf));
