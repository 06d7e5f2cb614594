import { basicCatalog, createComponentImplementation } from "@a2ui/react/v0_9";
import { Catalog, CommonSchemas } from "@a2ui/web_core/v0_9";
import { z } from "zod";

/** The browser's half of `catalog/components/Badge.json`. */
const Badge = createComponentImplementation(
  { name: "Badge", schema: z.object({ label: CommonSchemas.DynamicString }) },
  ({ props }) => <mark>{props.label}</mark>,
);

export const catalog = new Catalog(
  "https://react.example/catalog/v1",
  [...basicCatalog.components.values(), Badge],
  [...basicCatalog.functions.values()],
);
