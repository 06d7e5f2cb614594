// Reads what an agent or a tool put in a data model, which may be anything.

/** Any value as text. */
export function textOf(value: unknown): string {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function isBlank(value: unknown): boolean {
  return value == null || value === "";
}

/** A number, or text that is only a number. */
export function numberOf(value: unknown): number | undefined {
  const isDecimal = typeof value === "string" && /^\s*[-+]?(\d+(\.\d*)?|\.\d+)\s*$/.test(value);
  const number = isDecimal ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

/** Makes the function that reads a path, such as `customer/name`, in a row. */
export function fieldReader(path: string): (row: unknown) => unknown {
  const keys = path
    .split("/")
    .filter((key) => key !== "" && key !== ".")
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return (row) => keys.reduce(ownValue, row);
}

/** Never a value that every object has, such as `constructor`. */
export function ownValue(holder: unknown, key: string): unknown {
  const isThere = typeof holder === "object" && holder !== null && Object.hasOwn(holder, key);
  return isThere ? (holder as Record<string, unknown>)[key] : undefined;
}

/** How many decimals a number has, not counting the noise in one like 0.1 + 0.2. */
export function decimalsOf(number: number): number {
  if (Number.isInteger(number)) return 0;
  const [digits = "", exponent] = Number(number.toPrecision(14)).toExponential().split("e");
  return Math.max(0, Math.min(20, (digits.split(".")[1]?.length ?? 0) - Number(exponent)));
}
