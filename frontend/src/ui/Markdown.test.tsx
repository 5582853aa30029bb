import { fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { openLink } from "@/api/system";
import { TicketLinks } from "./Markdown";
import RenderedMarkdown from "./RenderedMarkdown";

vi.mock("@/api/system");

test("HTML stays text", () => {
  const html = `<script>alert(1)</script> <b onclick="x()">bold</b>`;
  const { container } = render(<RenderedMarkdown text={`Before ${html}`} />);
  expect(container.textContent).toBe(`Before ${html}`);
  expect(container.querySelector("script, b")).toBeNull();
});

test("an image becomes a link and is not fetched", () => {
  const { container } = render(<RenderedMarkdown text="![chart](https://example.com/chart.png)" />);
  expect(container.querySelector("img")).toBeNull();
  expect(screen.getByRole("link").textContent).toBe("Image: chart");
});

test("web links go to the system browser, and other links go nowhere", () => {
  render(<RenderedMarkdown text="[web](https://example.com/a) [js](javascript:x) [file](file:///a) [here](/a)" />);
  const followed = fireEvent.click(screen.getByRole("link"));
  expect(followed).toBe(false);
  expect(openLink).toHaveBeenCalledExactlyOnceWith("https://example.com/a");
});

test("keys of this project's tickets are links, except in code", () => {
  const open = vi.fn();
  render(
    <TicketLinks value={{ prefix: "SHOP", open }}>
      <RenderedMarkdown text="See SHOP-42, not `SHOP-1`, UTF-8 or WORKSHOP-2." />
    </TicketLinks>,
  );
  fireEvent.click(screen.getByRole("button"));
  expect(open).toHaveBeenCalledExactlyOnceWith("SHOP-42");
});
