// The catalogs that every framework's client draws.

import {
  BASIC_FUNCTIONS,
  Catalog,
  type ComponentApi,
  type FunctionImplementation,
} from "@a2ui/web_core/v0_9";
import { z } from "zod";

import { numberOf, textOf } from "../rich/values.js";
import { Chart } from "./chart.js";
import { CheckBox, Checks, ChoicePicker, Radio, Select, Switch } from "./choices.js";
import {
  Badge,
  Callout,
  Code,
  Facts,
  Link,
  Metric,
  Progress,
  Steps,
  Tags,
  Text,
} from "./content.js";
import { Button, Form } from "./form.js";
import { DateInput, DateTimeInput, Input, Slider, TextField, Upload } from "./inputs.js";
import { Accordion, Card, Column, Divider, Grid, List, Modal, Row, Tabs } from "./layout.js";
import { AudioPlayer, Gallery, Icon, Image, Video } from "./media.js";
import { Refresh } from "./refresh.js";
import { Table } from "./table.js";
import type { View } from "./view.js";

export const BASIC_CATALOG_ID = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
export const RICH_CATALOG_ID = "urn:surfaced:catalog:rich:v1";

// prettier-ignore
export const BASIC_VIEWS: View[] = [
  AudioPlayer, Button, Card, CheckBox, ChoicePicker, Column, DateTimeInput, Divider, Icon, Image,
  List, Modal, Row, Slider, Tabs, Text, TextField, Video,
];

// prettier-ignore
export const RICH_VIEWS: View[] = [
  ...BASIC_VIEWS, Accordion, Badge, Callout, Chart, Checks, Code, DateInput, Facts, Form, Gallery,
  Grid, Input, Link, Metric, Progress, Radio, Refresh, Select, Steps, Switch, Table, Tags, Upload,
];

/**
 * The official checks throw on what an input really holds: nothing yet, a number, or a number as
 * text. These take each as the server does.
 */
const CHECKED_VALUES: Record<string, (value: unknown) => unknown> = {
  required: (value) => value ?? null,
  numeric: (value) => numberOf(value) ?? NaN,
  regex: textOf,
  email: textOf,
  length: (value) => value ?? "",
};

const FUNCTIONS = BASIC_FUNCTIONS.map((official): FunctionImplementation => {
  const convert = CHECKED_VALUES[official.name];
  if (!convert) return official;
  const value = z.unknown().transform(convert);
  const { shape } =
    (official.schema as z.ZodEffects<z.AnyZodObject>)._def.schema ?? official.schema;
  return { ...official, schema: z.object({ ...shape, value }) };
});

/** Of two components with one name, the later is drawn. */
export function catalogOf<Component extends ComponentApi>(
  id: string,
  components: Component[],
): Catalog<Component> {
  return new Catalog(id, "0.9", components, FUNCTIONS);
}
