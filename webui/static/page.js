// The reader's own day, suggestions and shortcuts. The pages work without them.
for (const time of document.querySelectorAll('.news time[datetime*="T"]')) {
  time.textContent = new Date(time.dateTime).toLocaleDateString(document.documentElement.lang || undefined, { dateStyle: "medium" });
}

(() => {
  const form = document.querySelector("form[data-suggest]");
  if (!form) return;
  const input = form.elements.q, results = document.querySelector(".hits");

  async function load(text, signal) {
    const url = new URL(form.dataset.suggest, location.href);
    url.searchParams.set("q", text);
    const reply = await fetch(url, { signal });
    return reply.ok ? reply.json() : [];
  }

  attachSuggestions(form, form.dataset.label, load, () => form.dataset.target);
  attachMenus(document);
  if (results) attachArrows(input, results);
  if (results?.dataset.click) {
    attachClicks(results.parentNode, (url, rank) =>
      fetch(`${results.dataset.click}&${new URLSearchParams({ url, rank })}`, { method: "POST", keepalive: true }));
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, textarea, [contenteditable]")) return;
    // Once the page is scrolled, the arrow goes on scrolling it.
    const entering = event.key === "ArrowDown" && event.target === document.body && !scrollY;
    const first = entering && results?.querySelector(".hit-title a[href]");
    if (event.key === "/") {
      input.focus();
      input.select();
    } else if (first) {
      first.focus();
    } else {
      return;
    }
    event.preventDefault();
  });
})();
