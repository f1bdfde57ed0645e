// What a person could fill in or press on this page. The elements are kept, in the same order, for the next action.
(selectors) => {
  const CONTROLS = "input, select, textarea, button, a[href], [role=button], [role=link], [onclick]";
  const words = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 200);
  const everything = (root) => [...root.querySelectorAll("*")].flatMap((each) => [each, ...(each.shadowRoot ? everything(each.shadowRoot) : [])]);

  function matches(element, selector) {
    try {
      return /[#.[]/.test(selector) && element.matches(selector);
    } catch {
      return false;
    }
  }

  // The first page of many logins holds a password field out of sight, for password managers.
  function isShown(element) {
    const box = element.getBoundingClientRect();
    return element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && box.width > 1 && box.height > 1
      && box.right + scrollX > 0 && box.bottom + scrollY > 0 && !element.closest("[aria-hidden=true], [inert]");
  }

  function kindOf({ localName, type, form }) {
    if (localName === "select") return "select";
    if (localName === "a") return "link";
    if (["submit", "image"].includes(type) && form) return "submit";
    if (!["input", "textarea"].includes(localName) || ["submit", "image", "button", "reset"].includes(type)) return "button";
    return ["password", "checkbox", "radio"].includes(type) ? type : "text";
  }

  const all = everything(document), forms = [];
  const named = (element) => selectors.filter((selector) => matches(element, selector));
  const isTick = (element) => ["checkbox", "radio"].includes(element.type);
  const elements = all.filter((each) => (each.matches(CONTROLS) || named(each).length) && !each.readOnly
    && (!each.disabled || each.type === "submit") // often until something is typed
    && (isShown(each) || (isTick(each) && [...each.labels].some(isShown)))).slice(0, 2000);
  window[Symbol.for("siteseek")] = elements;

  function describe(element) {
    const kind = kindOf(element), isField = !["submit", "button", "link"].includes(kind);
    const attribute = (name) => element.getAttribute(name);
    const shown = isField ? [element.labels?.[0]?.innerText, attribute("placeholder")]
      : [element.innerText || attribute("value"), attribute("alt"), element.querySelector("img")?.alt];
    const labels = [...shown, attribute("aria-label"), attribute("title")].map(words).filter(Boolean);
    if (element.form && !forms.includes(element.form)) forms.push(element.form);
    return {
      kind, labels, names: [attribute("name"), attribute("id"), ...named(element)].filter(Boolean),
      form: forms.indexOf(element.form), option: kind === "radio" ? element.value : "", focused: element.autofocus === true,
    };
  }

  const alerts = all.filter((each) => each.matches("[role=alert], [aria-live], [class*=error], [id*=error]") && isShown(each));
  return {
    controls: elements.map(describe),
    characters: document.body?.innerText.length ?? 0,
    alert: alerts.map((each) => words(each.innerText)).find(Boolean) ?? "",
    parsed: document.readyState !== "loading",
  };
}
