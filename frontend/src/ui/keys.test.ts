import { expect, test } from "vitest";
import { isComposing, matches } from "./keys";

const press = (key: string, code: string, held: Partial<KeyboardEvent> = {}) => ({
  ...{ ctrlKey: false, metaKey: false, altKey: false, shiftKey: false },
  key,
  code,
  ...held,
});

test("on Dvorak a shortcut follows the printed letter", () => {
  expect(matches(press("k", "KeyV", { ctrlKey: true }), "mod+k")).toBe(true);
  expect(matches(press("t", "KeyK", { ctrlKey: true }), "mod+k")).toBe(false);
  expect(matches(press(",", "KeyW", { ctrlKey: true }), "mod+,")).toBe(true);
});

test("on Cyrillic it follows the key's place", () => {
  expect(matches(press("л", "KeyK", { ctrlKey: true }), "mod+k")).toBe(true);
  expect(matches(press("Я", "KeyZ", { ctrlKey: true, shiftKey: true }), "mod+shift+z")).toBe(true);
  expect(matches(press("б", "Comma", { ctrlKey: true }), "mod+,")).toBe(true);
});

test("digits and punctuation work where they need Shift or share a key", () => {
  expect(matches(press("&", "Digit1"), "1")).toBe(true);
  expect(matches(press("/", "Digit7", { shiftKey: true }), "/")).toBe(true);
});

test("an extra modifier is another shortcut", () => {
  expect(matches(press("Z", "KeyZ", { ctrlKey: true, shiftKey: true }), "mod+z")).toBe(false);
  expect(matches(press("c", "KeyC", { ctrlKey: true }), "c")).toBe(false);
});

test("the Enter that confirms a composition is recognised as each engine reports it", () => {
  expect(isComposing({ isComposing: true, keyCode: 13 })).toBe(true);
  expect(isComposing({ isComposing: false, keyCode: 229 })).toBe(true);
  expect(isComposing({ isComposing: false, keyCode: 13 })).toBe(false);
});
