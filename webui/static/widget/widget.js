
const MODES = { box: mountBox, inline: mountInline, dialog: mountDialog };
const USUAL_PROFILE = { fields: ["url", "type", "section", "snippet", "date", "size"], link_target: "same", theme: "auto" };

function start(script) {
  const options = script.dataset, mount = MODES[(options.mode || "box").trim().toLowerCase()];
  if (!mount) throw new Error(`Siteseek: data-mode is "${options.mode}"; it should be box, inline or dialog.`);
  const member = createMember(options), client = createClient(script, member);
  const widget = { script, options, member, client, profile: USUAL_PROFILE, roots: [], labellers: [], language: "en" };
  widget.say = (name, value) => MESSAGES[widget.language][name].replace("{}", () => value);
  widget.openPage = async (parameters) => {
    await widget.busy(Promise.all([member.check(), widget.ready]));
    client.openPage({ ...parameters, lang: widget.visitorLanguage });
  };
  // The profile may be one for members. This listener comes first, so that a search waits for it.
  member.addEventListener("change", () => loadProfile(widget));
  mount(widget, createRoot(widget, options.target));
  follow(widget, USUAL_PROFILE);
  watchLook(() => restyle(widget));
  loadProfile(widget);
}

function loadProfile(widget) {
  widget.ready = widget.client.get("api/profile").then((profile) => follow(widget, profile), (error) => {
    const hint = error.status ? "" : ` Is ${location.origin} in web.allowed_origins, and the server in this page's connect-src?`;
    console.error(`Siteseek: ${error.message}${hint}`);
  });
}

function follow(widget, profile) {
  const wishes = [widget.options.lang, profile.language, document.documentElement.lang, ...navigator.languages, "en"];
  widget.profile = profile;
  widget.visitorLanguage = wishes.find(Boolean);
  widget.language = wishes.map((tag) => tag?.trim().toLowerCase().split(/[-_]/)[0]).find((each) => each in MESSAGES);
  widget.roots.forEach((root) => (root.lang = widget.language));
  widget.labellers.forEach((label) => label());
  restyle(widget);
}

function restyle(widget) {
  widget.roots.forEach((root) => applyLook(widget, root));
}

// Sets a property of the node to the owner's text or else to a message, anew whenever the language is chosen.
function labelled(widget, node, property, message, own) {
  widget.labellers.push(() => (node[property] = own ?? widget.say(message)));
  return node;
}

// A shadow root keeps the host's CSS out, and an adopted sheet needs no leave from its content security policy.
function createRoot(widget, selector) {
  const host = element("siteseek-widget"), sheet = new CSSStyleSheet();
  const root = element("div", { class: "widget" });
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

function createBox(widget, onSearch, ...extras) {
  const { options, client } = widget;
  const input = element("input", {
    type: "search", name: "q", size: 24, autocomplete: "off", autocapitalize: "off", spellcheck: false, enterkeyhint: "search",
  });
  const button = options.button !== "" && labelled(widget, element("button", { class: "button" }), "textContent", "search", options.button);
  const field = element("div", { class: "field" }, icon("search"), input, element("span", { class: "spinner" }), button, ...extras);
  const form = element("form", { class: "box", role: "search" }, field);
  attachSuggestions(form, "", (q, signal) => client.get("api/suggest", { q }, signal), () => widget.profile.link_target);
  labelled(widget, input, "ariaLabel", "search");
  labelled(widget, input, "placeholder", "placeholder", options.placeholder);
  const list = labelled(widget, form.lastChild, "ariaLabel", "suggestions");
  // In the top layer, no header that hides its overflow can cut the list off.
  if (!extras.length && CSS.supports("position-anchor: --field")) list.popover = "manual";
  // An empty box keeps the page's direction.
  input.addEventListener("input", () => (input.dir = input.value && "auto"));
  let waits = 0;
  widget.busy = (work) => {
    field.ariaBusy = ++waits > 0;
    return work.finally(() => (field.ariaBusy = --waits > 0));
  };
  form.addEventListener("submit", () => restyle(widget));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onSearch(input.value.trim());
  });
  widget.submit = (q) => onSearch((input.value = q));
  return { form, input };
}

function mountBox(widget, root) {
  root.append(createBox(widget, (q) => q && widget.openPage({ q })).form);
}

function mountInline(widget, root) {
  const { param, results: elsewhere } = widget.options, memory = createMemory(widget.script);
  const results = createResults(widget, memory.keep);
  const { form, input } = createBox(widget, search);

  function search(q) {
    memory.keep(null);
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
  const left = memory.recall(), given = left?.q ?? (param && new URLSearchParams(location.search).get(param));
  if (!given) return;
  input.value = given;
  queueMicrotask(() => (left ? results.resume(left) : search(given)));
}

function mountDialog(widget, root) {
  const { options } = widget, results = createResults(widget);
  const close = labelled(widget, action("close", icon("close"), () => dialog.close()), "ariaLabel", "close");
  const { form, input } = createBox(widget, results.search, close);
  const dialog = labelled(widget, element("dialog", {}, form, results.output), "ariaLabel", "search");
  const opener = build(action("field opener", icon("search"), open), { "aria-haspopup": "dialog", "aria-keyshortcuts": "Control+K Meta+K" }, [
    labelled(widget, element("span"), "textContent", "search", options.button || null),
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
