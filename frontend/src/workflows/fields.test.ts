import { expect, test } from "vitest";
import { inputOf, typedFor } from "./fields";

const schema = {
  properties: {
    note: { type: "string" },
    count: { type: "integer" },
    level: { enum: [1, "high"] },
    sure: { type: "boolean" },
    files: { type: "array", items: { type: "string" } },
    extra: { type: "object" },
  },
};

test("each field gives its own type, and an empty one gives nothing", () => {
  const level = typedFor(schema.properties.level, 1);
  expect(inputOf(schema, { note: "42", count: "3", level, files: "a\n\n b", extra: " " })).toEqual({
    note: "42",
    count: 3,
    level: 1,
    sure: false,
    files: ["a", "b"],
  });
  expect(() => inputOf(schema, { count: "1,5" })).toThrow("count must hold a number");
});
