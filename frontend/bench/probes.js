// The benchmark evaluates this in the release build's window, through WebKit's inspector.
window.probes = (() => {
  const frame = () => new Promise(requestAnimationFrame);
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const one = (selector, text = "") =>
    [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));

  async function until(found) {
    for (const end = Date.now() + 60_000; Date.now() < end; await frame()) {
      const value = found();
      if (value) return value;
    }
    throw new Error(`gave up waiting for ${found}`);
  }

  /** How long after `act` the transcript has `text`, and, with `painted`, has it on screen. */
  async function timeTo(text, act, painted) {
    const shown = new Promise((done) => {
      const observer = new MutationObserver(() => {
        if (!one("[role=log]", text)) return;
        observer.disconnect();
        done();
      });
      observer.observe(document.body, { childList: true, subtree: true, characterData: true });
    });
    const start = performance.now();
    act();
    await shown;
    if (painted) await frame().then(frame);
    return performance.now() - start;
  }

  async function type(text) {
    const composer = await until(() => one("textarea[aria-label=Message]"));
    composer.focus();
    document.execCommand("insertText", false, text);
    return composer;
  }

  async function threadOption(title) {
    (await until(() => one("header button[title=Threads]"))).click();
    return until(() => one("[cmdk-item]", title));
  }

  async function frameTimes(each) {
    const times = [];
    for (let last = await frame(), end = last + 5000, n = 0; last < end; n++) {
      each(n);
      const now = await frame();
      times.push(now - last);
      last = now;
    }
    return times.sort((a, b) => a - b)[Math.floor(times.length * 0.95)];
  }

  const pointer = (name, x, y) => new PointerEvent(name, { bubbles: true, isPrimary: true, clientX: x, clientY: y });

  return {
    /** The time of the first frame, from the epoch. */
    async drawn(cards) {
      const mark = await until(() => performance.getEntriesByName("drawn")[0]);
      if (cards && !mark.detail) throw new Error("the first frame had no cards");
      return performance.timeOrigin + mark.startTime;
    },

    async openThread(title) {
      const option = await threadOption(title);
      await pause(300);
      return timeTo(`The end of ${title}`, () => option.click(), true);
    },

    async firstText(text, typingMs) {
      const composer = await type(text);
      await pause(typingMs);
      const enter = new KeyboardEvent("keydown", { key: "Enter", code: "Enter", bubbles: true, cancelable: true });
      return timeTo(`Reply to ${text}`, () => composer.dispatchEvent(enter), false);
    },

    async stream(runs) {
      const api = window.go.desktop.API;
      for (let n = 0; n < runs; n++) {
        const { id } = await api.CreateThread({ projectId: 1, engine: "model" });
        await api.Send({ threadId: id, text: `Stream ${n}` });
      }
      (await threadOption("Stream 0")).click();
      await until(() => one("[role=log]", "streamed"));
      return 0;
    },

    async typing() {
      await type("x");
      return frameTimes((n) => n % 6 === 0 && document.execCommand("insertText", false, "x"));
    },

    async dragging() {
      const card = one("[data-key]");
      const { x, y } = card.getBoundingClientRect();
      card.dispatchEvent(pointer("pointerdown", x + 20, y + 20));
      const time = await frameTimes((n) =>
        dispatchEvent(pointer("pointermove", x + 220 + 200 * Math.sin(n / 20), y + 220 + 150 * Math.cos(n / 30))),
      );
      if (!one("#carried")) throw new Error("no card was being dragged");
      dispatchEvent(pointer("pointercancel", x, y));
      dispatchEvent(pointer("pointerup", x, y));
      await pause(100);
      return time;
    },
  };
})();
