// Runs in every page before its own scripts.
(() => {
  const LONGEST_TIMER_MS = 5000;
  const LONGEST_FRAME_MS = 200;
  const STOPS_PER_SCROLL = 20;
  const UNREAD = 'script:not([type="application/ld+json"]), style, noscript, template';

  // A page that is still empty may be waiting for a timer. So may one that has just been scrolled.
  const timers = new Set();
  const scrollTimers = new Set();
  let scrolling = false;
  const { setTimeout: set, clearTimeout: clear } = window;
  const forget = (timer) => [timers, scrollTimers].forEach((all) => all.delete(timer));
  window.setTimeout = (work, delay, ...rest) => {
    const timer = set(work, delay, ...rest);
    if (delay > 0 && delay <= LONGEST_TIMER_MS) {
      timers.add(timer);
      if (scrolling) scrollTimers.add(timer);
      set(() => forget(timer), delay);
    }
    return timer;
  };
  window.clearTimeout = (timer) => {
    forget(timer);
    clear(timer);
  };
  // Or for its own reload, which a busy machine is slow to report.
  window.navigation?.addEventListener("navigate", ({ destination }) => {
    if (!destination.sameDocument) window.setTimeout(() => {}, LONGEST_TIMER_MS);
  });

  // What the page watches. Without its style sheets and images, it may be too short to scroll by itself.
  const unseen = new Set();
  const scrollers = new Set();
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (target) {
    if (!["img", "a"].includes(target?.localName)) unseen.add(target); // those load no text
    return observe.call(this, target);
  };
  const { addEventListener: listen } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (type === "scroll") scrollers.add(this instanceof Element ? this : document.documentElement);
    return listen.call(this ?? window, type, ...rest);
  };

  // Observers report after the frame that is drawn next.
  const drawn = () =>
    new Promise((done) => {
      requestAnimationFrame(() => set(done));
      set(done, LONGEST_FRAME_MS);
    });
  const boxes = () => {
    const styled = [...document.querySelectorAll("[style*=overflow], [onscroll]")].filter((box) => box.onscroll);
    const root = window.onscroll || document.onscroll ? [document.documentElement] : [];
    return [...new Set([...scrollers, ...styled, ...root])];
  };
  const scrollAll = async (top) => {
    for (const box of boxes()) {
      const isRoot = box === document.documentElement;
      (isRoot ? window : box).scrollTo({ top, behavior: "instant" });
      (isRoot ? document : box).dispatchEvent(new Event("scroll", { bubbles: isRoot }));
    }
    await drawn();
  };

  // Brings what is watched into view, and goes to the end if the page has grown. Returns whether it did either.
  let scrolledAt = "";
  const watched = new Set();
  const scroll = async () => {
    const size = [document.body?.textContent.length, ...boxes().map((box) => box.scrollHeight)].join();
    const hasGrown = size !== scrolledAt;
    if (hasGrown && watched.size) unseen.add([...watched].at(-1)); // the mark at a list's end has moved down
    const stops = [...unseen].slice(0, STOPS_PER_SCROLL);
    const toEnd = hasGrown && boxes().length > 0;
    [scrolledAt, scrolling] = [size, true];
    for (const target of stops) {
      unseen.delete(target);
      if (!target?.isConnected) continue;
      watched.add(target);
      target.scrollIntoView({ block: "center", behavior: "instant" });
      await drawn();
    }
    if (toEnd) await scrollAll(1e9);
    scrolling = false;
    return toEnd || stops.length > 0;
  };

  // A copy of the page as it is shown: shadow trees in place of their hosts' children, and slots filled.
  const flatten = (node, inert) => {
    const copy = inert.importNode(node, false);
    const assigned = node.assignedNodes?.() ?? [];
    for (const child of assigned.length ? assigned : (node.shadowRoot ?? node).childNodes) {
      if (!child.matches?.(UNREAD)) copy.appendChild(flatten(child, inert));
    }
    return copy;
  };
  const shown = () => flatten(document.documentElement, document.implementation.createHTMLDocument(""));

  const state = () => {
    const body = shown().querySelector("body");
    const text = (body?.textContent ?? "").replace(/\s+/g, "");
    const links = body?.querySelectorAll("a").length ?? 0;
    return [text.length, links, timers.size, document.readyState !== "loading", scrollTimers.size];
  };

  const markup = async (limit) => {
    if (boxes().length) await scrollAll(0); // a long list may hold only the rows that are in view
    const root = shown();
    const base = root.ownerDocument.createElement("base");
    base.setAttribute("href", document.baseURI); // history.pushState moves it
    root.querySelector("head")?.prepend(base);
    const html = root.outerHTML;
    return html.length > limit ? null : `<!doctype html>${html}`;
  };

  Object.defineProperty(window, "__siteseek", { value: Object.freeze({ state, scroll, markup }) });
})();
