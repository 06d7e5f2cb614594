import { CommonSchemas, type ComponentContext } from "@a2ui/web_core/v0_9";
import { z } from "zod";

import type { Localization } from "../labels/index.js";
import type { ViewElement, ViewNode } from "./h.js";

/** Stores a file in the dialog, and gives its name there. */
export type Upload = (file: File) => Promise<string>;

/** What the page around a surface gives its components. */
export interface Environment {
  l10n: Localization;
  upload?: Upload;
}

export type ChildRef = string | { id: string; basePath: string };

/** What a view can use besides its props. */
export interface Ui<State = object> extends Environment {
  /** Unique in the page. */
  id: string;
  context: ComponentContext;
  /** What is not in the data model, such as which tab is open. */
  state: Partial<State>;
  set(change: Partial<State>): void;
  /** Writes what the user entered to the path that a prop is bound to. */
  edit(prop: string, value: unknown): void;
  child(ref?: ChildRef): ViewNode;
  /** The last result under this name, unless one of the inputs has changed. */
  memo<Result>(name: string, inputs: unknown[], make: () => Result): Result;
}

/** A component, as every framework draws it. */
export interface View {
  name: string;
  schema: z.ZodTypeAny;
  draw(props: never, ui: Ui<never>): ViewElement | undefined;
}

// The server has held a component to its full schema. These say only how the binder resolves a
// prop, and are typed as what it then gives: a bound value can be anything.
export const dynamic = z
  .union([CommonSchemas.DynamicValue, z.record(z.unknown())])
  .optional() as z.ZodType<unknown>;
export const child = z.string().optional();
export const children = CommonSchemas.ChildList.optional() as z.ZodType<ChildRef[] | undefined>;
export const action = CommonSchemas.Action.optional() as z.ZodType as z.ZodType<
  (() => void) | undefined
>;
export const checks = z.array(CommonSchemas.CheckRule).optional();
export const word = z.string().optional();
export const number = z.number().optional();
export const flag = z.boolean().optional();
export const tones = z.record(z.string()).optional();

export function listOfObjects<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodArray<z.ZodObject<Shape>> {
  return z.array(z.object(shape));
}

const common = {
  weight: number,
  accessibility: z.object({ label: dynamic, description: dynamic }).optional(),
};

export type CommonProps = z.infer<z.ZodObject<typeof common>> & {
  /** The messages of the checks that fail. */
  validationErrors?: string[];
};

export type Props<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>> & CommonProps;

export function defineView<Shape extends z.ZodRawShape, State = object>(
  name: string,
  shape: Shape,
  draw: (props: Props<Shape>, ui: Ui<State>) => ViewElement | undefined,
): View {
  return { name, schema: z.object({ ...common, ...shape }), draw };
}
