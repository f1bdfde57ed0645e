// What the pages and the widget share. Nothing here parses markup, so crawled text stays text.

const ICONS = {
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.3 15.3 20 20",
  page: "M13.5 3.5h-8v17h13v-12zM13.5 3.5v5h5",
  place: "M6 5v6a3 3 0 0 0 3 3h10m-4-4 4 4-4 4",
  close: "M6 6l12 12M18 6 6 18",
};
const TYPING_PAUSE = 120;

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) if (value != null) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

function element(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

function icon(name) {
  const svg = (tag, attributes, ...children) =>
    build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
}

// An open menu closes at Escape, and at a click elsewhere.
function attachMenus(root) {
  const open = () => root.querySelector(".menu[open]");
  document.addEventListener("click", (event) => event.composedPath().includes(open()) || open()?.removeAttribute("open"));
  root.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !open()) return;
    event.preventDefault();
    open().firstElementChild.focus();
    open().open = false;
  });
}

function safeLink(url) {
  return /^((https?|smb|sftp):\/\/|file:)/i.test(url ?? "") ? url : null;
}

// Makes the form's box a combobox. `load(text, signal)` fetches suggestions; one with a URL opens in `target()`.
function attachSuggestions(form, label, load, target) {
  const input = form.elements.q;
  const list = element("ul", { id: "suggestions", class: "suggestions", role: "listbox", "aria-label": label });
  let items = [], active = -1, typed = "", timer, loading;
  build(input, { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id }, []);
  form.append(list);

  function show(found) {
    items = found;
    list.replaceChildren(...items.map(option));
    list.hidden = !items.length;
    if (list.popover) list.togglePopover(!list.hidden);
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function option(item, index) {
    const start = item.text.toLowerCase().indexOf(typed.trim().toLowerCase()), end = start + typed.trim().length;
    const text = start < 0 ? [item.text]
      : [item.text.slice(0, start), element("b", {}, item.text.slice(start, end)), item.text.slice(end)];
    const row = element("li", { id: `suggestion-${index}`, role: "option" },
      icon(safeLink(item.url) ? "page" : "search"),
      element("span", {}, element("bdi", {}, ...text), item.page && " ", item.page && element("small", {}, element("bdi", {}, item.page))));
    row.onclick = () => choose(item);
    return row;
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((row, position) => row.setAttribute("aria-selected", position === index));
    if (index < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[index].id);
    list.children[index].scrollIntoView({ block: "nearest" });
  }

  function close() {
    clearTimeout(timer);
    loading?.abort();
    show([]);
  }

  function choose(item) {
    close();
    if (safeLink(item.url)) return window.open(item.url, target() === "new" ? "_blank" : "_self", "noopener");
    input.value = item.text;
    form.requestSubmit();
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    loading?.abort();
    activate(-1);
    typed = input.value;
    if (!typed.trim()) return close();
    const { signal } = (loading = new AbortController());
    // Without suggestions the box still searches, so a failure only closes the list.
    timer = setTimeout(() => load(typed, signal).catch(() => []).then((found) => signal.aborted || show(found)), TYPING_PAUSE);
  });

  input.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], stops = items.length + 1;
    if (step) activate(((active + 1 + step + stops) % stops) - 1);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && active >= 0) choose(items[active]);
    else return;
    event.preventDefault();
  });

  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the box
  input.addEventListener("blur", close);
  form.addEventListener("submit", close);
  close();
}

// The arrows move between the box and the titles under `results`. Anywhere else they scroll as usual.
function attachArrows(input, results) {
  function move(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.defaultPrevented || event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
    const stops = [input, ...results.querySelectorAll(".hit-title a[href]")];
    const here = stops.indexOf(event.target.closest(".hit")?.querySelector("a") ?? event.target);
    if (here < 0 || !stops[here + step]) return;
    event.preventDefault();
    stops[here + step].focus();
  }
  input.addEventListener("keydown", move);
  results.addEventListener("keydown", move);
}

// Calls `report(url, rank)` when a result under `results` is opened, in this tab or another. The link is left alone.
function attachClicks(results, report) {
  function opened(event) {
    const link = event.target.closest(":is(.hit, .answer) a[href]"), hit = link?.closest(".hit, .answer");
    if (!link || event.button > 1) return;
    report(link.getAttribute("href"), hit.dataset.rank ?? [...hit.parentNode.children].indexOf(hit) + 1).catch(() => {});
  }
  results.addEventListener("click", opened);
  results.addEventListener("auxclick", opened);
}
