/** The parts of a JSON Schema from which a form is drawn. The backend checks the rest. */
export type Schema = {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
};

export type FieldKind = "text" | "number" | "boolean" | "choice" | "lines" | "json";

export function kindOf({ type, enum: choices, items }: Schema): FieldKind {
  if (choices) return "choice";
  if (type === "string" || type === undefined) return "text";
  if (type === "integer" || type === "number") return "number";
  if (type === "boolean") return "boolean";
  return type === "array" && items?.type === "string" ? "lines" : "json";
}

/** What a field holds for a value. A choice holds its JSON, so that it keeps its type. */
export function typedFor(schema: Schema, value: unknown): string {
  if (value === undefined) return "";
  if (kindOf(schema) === "lines" && Array.isArray(value)) return value.join("\n");
  return kindOf(schema) === "text" ? String(value) : JSON.stringify(value);
}

/** An empty field is left out, so that its default applies or its absence is reported. */
export function inputOf({ properties = {} }: Schema, typed: Record<string, string>): Record<string, unknown> {
  const entries = Object.entries(properties).flatMap(([name, schema]) => {
    const kind = kindOf(schema);
    const text = typed[name]?.trim() || (kind === "boolean" ? "false" : "");
    if (!text) return [];
    if (kind === "text") return [[name, text]];
    if (kind === "lines") return [[name, text.split(/\s*\n\s*/)]];
    try {
      return [[name, JSON.parse(text)]];
    } catch {
      throw new Error(`The field ${name} must hold ${kind === "number" ? "a number, such as 2.5" : "JSON"}.`);
    }
  });
  return Object.fromEntries(entries);
}
