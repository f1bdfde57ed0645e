
const MODES = { box: mountBox, inline: mountInline, dialog: mountDialog };
const USUAL_PROFILE = { fields: ["url", "type", "section", "snippet", "date", "size"], link_target: "same", theme: "auto" };

function start(script) {
  const options = script.dataset, mount = MODES[(options.mode || "box").trim().toLowerCase()];
  if (!mount) throw new Error(`Siteseek: data-mode is "${options.mode}"; it should be box, inline or dialog.`);
  const widget = { script, options, client: createClient(script), profile: USUAL_PROFILE, roots: [] };
  widget.visitorLanguage = options.lang || document.documentElement.lang || navigator.language;
  const wanted = widget.visitorLanguage.toLowerCase().split(/[-_]/)[0];
  widget.language = wanted in MESSAGES ? wanted : "en";
  widget.say = (name, value) => MESSAGES[widget.language][name].replace("{}", () => value);
  mount(widget, createRoot(widget, options.target));

  const restyle = () => widget.roots.forEach((root) => applyLook(widget, root));
  restyle();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
  for (const node of [document.documentElement, document.body]) new MutationObserver(restyle).observe(node, { attributes: true });
  widget.ready = widget.client.get("api/profile").then((profile) => {
    widget.profile = profile;
    restyle();
  }, (error) => {
    const hint = error.status ? "" : ` Is ${location.origin} in web.allowed_origins, and the server in this page's connect-src?`;
    console.error(`Siteseek: ${error.message}${hint}`);
  });
}

// A shadow root keeps the host's CSS out, and an adopted sheet needs no leave from its content security policy.
function createRoot(widget, selector) {
  const host = element("siteseek-widget"), sheet = new CSSStyleSheet();
  const root = element("div", { class: "widget", lang: widget.language });
  sheet.replaceSync(STYLES);
  host.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
  host.shadowRoot.append(root);
  if (selector) {
    const parent = document.querySelector(selector);
    if (!parent) throw new Error(`Siteseek: no element on this page matches "${selector}".`);
    parent.append(host);
  } else if (document.body.contains(widget.script)) {
    widget.script.after(host);
  } else {
    document.body.prepend(host);
  }
  // The host sees no text field here, so its own one-key shortcuts would fire while the visitor types.
  host.addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || event.key.length > 1 || event.stopPropagation());
  widget.roots.push(root);
  return root;
}

function applyLook({ options, profile }, root) {
  const theme = options.theme || profile.theme;
  root.dataset.theme = theme === "auto" ? themeAround(root.getRootNode().host.parentElement) : theme;
  for (const part of ["accent", "background", "text"]) {
    const light = options[part] ?? profile.colors?.[part];
    const dark = options[`dark${part[0].toUpperCase()}${part.slice(1)}`] ?? profile.dark_colors?.[part];
    root.style.setProperty(`--light-${part}`, light ?? "");
    root.style.setProperty(`--dark-${part}`, dark ?? "");
  }
}

// Light text means a dark page. A canvas turns a colour in any notation into numbers.
function themeAround(parent) {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.fillStyle = parent ? getComputedStyle(parent).color : "black";
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  return red * .3 + green * .59 + blue * .11 > 140 ? "dark" : "light";
}

function createBox(widget, onSearch, ...extras) {
  const { options, say, client } = widget, button = options.button ?? say("search");
  const input = element("input", {
    type: "search", name: "q", "aria-label": say("search"), placeholder: options.placeholder ?? say("placeholder"),
    autocomplete: "off", autocapitalize: "off", spellcheck: false, enterkeyhint: "search", dir: "auto",
  });
  const form = element("form", { class: "box", role: "search" },
    element("div", { class: "field" }, icon("search"), input, button && element("button", { class: "button" }, button), ...extras));
  attachSuggestions(form, say("suggestions"), (q, signal) => client.get("api/suggest", { q }, signal), () => widget.profile.link_target);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onSearch(input.value.trim());
  });
  widget.submit = (q) => onSearch((input.value = q));
  return { form, input };
}

function mountBox(widget, root) {
  root.append(createBox(widget, (q) => q && widget.client.openPage({ q, lang: widget.visitorLanguage })).form);
}

function mountInline(widget, root) {
  const { param, results: elsewhere } = widget.options, results = createResults(widget);
  const { form, input } = createBox(widget, search);

  function search(q) {
    results.search(q);
    if (!param) return;
    const url = new URL(location.href);
    q ? url.searchParams.set(param, q) : url.searchParams.delete(param);
    history.replaceState(history.state, "", url);
  }

  root.append(form);
  (elsewhere ? createRoot(widget, elsewhere) : root).append(results.output);
  attachArrows(input, results.output);
  input.addEventListener("input", () => input.value || search(""));
  const given = param && new URLSearchParams(location.search).get(param);
  if (given) queueMicrotask(() => widget.submit(given));
}

function mountDialog(widget, root) {
  const { options, say } = widget, results = createResults(widget);
  const close = build(action("close", icon("close"), () => dialog.close()), { "aria-label": say("close") }, []);
  const { form, input } = createBox(widget, results.search, close);
  const dialog = element("dialog", { "aria-label": say("search") }, form, results.output);
  const opener = build(action("field opener", icon("search"), open), { "aria-haspopup": "dialog", "aria-keyshortcuts": "Control+K Meta+K" }, [
    element("span", {}, options.button || say("search")),
    element("kbd", { "aria-hidden": true }, /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K"),
  ]);

  function open() {
    results.checkMember();
    dialog.showModal();
    input.select();
  }

  root.append(opener, dialog);
  attachArrows(input, results.output);
  input.addEventListener("input", () => input.value || results.search(""));
  // A search field keeps Escape for itself, to clear its text.
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.defaultPrevented || event.isComposing) return;
    event.preventDefault();
    dialog.close();
  });
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  // A link within the host page loads nothing, and would leave the dialog over it.
  results.output.addEventListener("click", (event) => event.target.closest("a[target=_self]") && !(event.ctrlKey || event.metaKey) && dialog.close());
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || event.key?.toLowerCase() !== "k") return;
    event.preventDefault();
    dialog.open ? dialog.close() : open();
  });
}

const script = document.currentScript;
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", () => start(script));
else start(script);
