
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const FAILURES = { 400: "refused", 429: "tooFast" };
const PLAIN_VIEW = { field: [], sort: "" };
const SLOW = 1000; // milliseconds, after which the results of the search before give way to a word on this one

// A snippet is escaped text with <mark> alone, so splitting it is enough.
function marked(snippet) {
  const decode = (text) => text.replace(/&(?:#(x[\da-f]{1,4}|\d{1,5})|(amp|lt|gt|quot|apos));/gi,
    (_, code, name) => (code ? String.fromCodePoint(Number(`0${code}`)) : ENTITIES[name]));
  return snippet.split(/<\/?mark>/).map((part, index) => (index % 2 ? element("mark", {}, decode(part)) : decode(part)));
}

function breadcrumbs(address) {
  try {
    const url = new URL(address), steps = (url.pathname + url.search).split("/").filter(Boolean);
    if (steps.length > 4) steps.splice(1, steps.length - 3, "…");
    return [url.host.replace(/^www\./, ""), ...steps.map(decodeURIComponent)].filter(Boolean);
  } catch {
    return [address];
  }
}

function fileSize(bytes, language) {
  if (bytes < 999500) return `${Math.max(1, Math.round(bytes / 1e3))} kB`;
  return `${(bytes / 1e6).toLocaleString(language, { maximumFractionDigits: 1 })} MB`;
}

function placeOf(hit, say) {
  if (hit.link === hit.url || !safeLink(hit.link)) return "";
  const page = hit.link.match(/#page=(\d+)$/);
  return page ? say("page", page[1]) : hit.title.startsWith(hit.section) ? say("passage") : hit.section;
}

function renderHit(hit, fields, { profile, say, language }) {
  const shown = (field) => profile.fields.includes(field), isFile = hit.type !== "html";
  const link = (href, attributes, ...children) => element("a", {
    href: safeLink(href), target: profile.link_target === "new" ? "_blank" : "_self", rel: "noopener", ...attributes,
  }, ...children);
  const place = shown("section") && placeOf(hit, say), day = new Date(hit.date?.slice(0, 10));
  const facts = [
    place && link(hit.link, { class: "place" }, icon("place"), element("bdi", {}, place)),
    shown("date") && !isNaN(day) && element("span", {}, day.toLocaleDateString(language, { dateStyle: "medium", timeZone: "UTC" })),
    shown("size") && isFile && hit.size && element("span", {}, fileSize(hit.size, language)),
  ].filter(Boolean);
  return element("li", { class: hit.pinned ? "hit pinned" : "hit", dir: "auto" },
    element("p", { class: "hit-title" },
      link(shown("section") ? hit.url : hit.link, {}, hit.title), " ",
      shown("type") && isFile && element("span", { class: "badge" }, hit.type.toUpperCase()), " ",
      hit.pinned && element("span", { class: "badge accent" }, say("pinned"))),
    shown("url") && element("p", { class: "crumbs" }, ...breadcrumbs(hit.url).map((crumb) => element("bdi", {}, crumb))),
    shown("snippet") && hit.snippet && element("p", { class: "snippet", dir: "auto" }, ...marked(hit.snippet)),
    renderFields(hit, fields, language),
    facts.length && element("p", { class: "facts" }, ...facts));
}

function renderAnswer({ text, link, title }, { profile, say }) {
  const target = profile.link_target === "new" ? "_blank" : "_self";
  return profile.fields.includes("snippet") && element("figure", { class: "answer", "aria-label": say("answer"), "data-rank": 1 },
    element("blockquote", { dir: "auto" }, text),
    element("figcaption", {},
      element("a", { class: "place", href: safeLink(link), target, rel: "noopener" }, icon("place"), element("bdi", {}, title))));
}

function action(className, text, onclick) {
  return Object.assign(element("button", { type: "button", class: className }, text), { onclick });
}

// The list of results, hidden until `search` is called with a query. `remember` is given what `resume` needs.
function createResults(widget, remember) {
  const { client, member, say } = widget;
  const status = element("p", { class: "status", role: "status" }), body = element("div");
  const output = element("div", { class: "output", hidden: "" }, status, body);
  let loading, shown, wanted, view = PLAIN_VIEW;
  attachMenus(body);
  attachClicks(body, (url, rank) => {
    remember?.({ ...shown, rank });
    return client.countClick({ q: shown.q, url, rank });
  });

  // Results that are on the screen must not outlast the roles that they were found with.
  const checkMember = () => wanted?.[0] && client.checkMember();
  window.addEventListener("focus", checkMember);
  document.addEventListener("visibilitychange", () => document.hidden || checkMember());
  document.addEventListener("siteseek:member", checkMember);
  new MutationObserver(checkMember).observe(widget.script, { attributeFilter: ["data-token"] });
  member.addEventListener("change", () => {
    status.textContent = "";
    body.replaceChildren();
    view = PLAIN_VIEW;
    if (wanted) search(...wanted);
  });

  // Resolves to whether the page of results is shown.
  async function search(q, asTyped, page = 1) {
    if (wanted && q !== wanted[0]) view = PLAIN_VIEW;
    wanted = [q, asTyped];
    loading?.abort();
    const { signal } = (loading = new AbortController());
    if (!q) return void (output.hidden = true);
    const slow = setTimeout(() => signal.aborted || page > 1 || tell(say("loading")), SLOW);
    try {
      const ask = () => client.get("api/search", { q, as_typed: asTyped, page, ...view, lang: widget.visitorLanguage }, signal);
      const answer = await widget.busy(widget.ready.then(ask));
      if (!signal.aborted) show(answer, q, asTyped);
      return !signal.aborted;
    } catch (error) {
      if (!signal.aborted) fail(error, () => search(q, asTyped, page), page > 1);
    } finally {
      clearTimeout(slow);
    }
  }

  async function resume({ q, asTyped, pages, rank, view: left = view }) {
    view = left;
    for (let page = 1; page <= pages; page++) if (!await search(q, asTyped, page)) return;
    body.querySelectorAll(".hit-title a")[rank - 1]?.focus();
  }

  function tell(text, ...after) {
    output.hidden = false;
    status.textContent = text;
    body.replaceChildren(...after.filter(Boolean));
  }

  const closed = ({ signInLost }) => say((member.token && !signInLost) || (member.signIn ?? "none") !== "none" ? "notHere" : "signIn");
  const signInLink = () => client.signInUrl() && element("a", { class: "link", href: client.signInUrl(), target: "_top" }, say("signInLink"));
  const offerSignIn = () => client.signInUrl() && element("p", { class: "more alone" }, signInLink());

  // A further page that fails leaves the list, and its button tries again.
  function fail(error, retry, keepList) {
    console.error(`Siteseek: ${error.message}`);
    const text = error.status === 404 ? closed(error) : say(FAILURES[error.status] ?? "unavailable");
    if (keepList) return void (body.querySelector(".failure").textContent = text);
    if (error.status === 400) view = PLAIN_VIEW; // the field may be gone
    if (error.status === 404) return tell(text, offerSignIn());
    tell(text, error.status !== 400 && element("p", { class: "more alone" }, action("button quiet", say("again"), retry)));
  }

  function show(answer, q, asTyped) {
    shown = { q, asTyped, view, pages: answer.page };
    remember?.(shown);
    const hits = answer.hits.map((hit) => renderHit(hit, answer.fields, widget));
    const lost = answer.signInLost && element("p", { class: "notice" }, say("lost"));
    if (answer.page > 1) {
      body.lastChild.remove();
      body.querySelector(".hits").append(...hits);
      hits[0]?.querySelector("a").focus();
    } else {
      if (!answer.ready) return tell(answer.sign_in ? closed(answer) : say("notReady"), offerSignIn());
      const readings = answer.readings.map(reading);
      const menus = renderMenus(answer, view, change, widget);
      if (!hits.length) return tell(say("nothing", q), lost, ...readings, view.field.length && menus, offerSignIn());
      const shortened = answer.notice && element("p", { class: "notice" }, say("shortened"));
      tell(say(answer.total === 1 ? "one" : "other", answer.total.toLocaleString(widget.language)),
        lost, answer.answer && renderAnswer(answer.answer, widget), shortened, notice(answer, q), ...readings, menus, element("ol", { class: "hits" }, ...hits));
      output.scrollTop = 0;
    }
    body.append(element("p", { class: "more" },
      answer.page * answer.size < answer.total && action("button quiet", say("more"), () => search(q, asTyped, answer.page + 1)),
      element("span", { class: "failure", role: "alert" }),
      signInLink(),
      action("link", say("all"), () => widget.openPage({ q, as_typed: asTyped, ...view }))));
  }

  async function change(next, name) {
    view = next;
    if (await search(...wanted)) body.querySelector(`[data-name="${name}"] summary`)?.focus();
  }

  function notice(answer, q) {
    if (answer.mode !== "all") {
      return element("p", { class: "notice" }, say(answer.mode, answer.suggestion),
        action("link way-back", say("asTyped", q), () => search(q, true)));
    }
    return answer.suggestion && element("p", { class: "notice" },
      action("link way-back", say("meant", answer.suggestion), () => widget.submit(answer.suggestion)));
  }

  function reading({ kind, words, other_query }) {
    return element("p", { class: "notice" }, say(kind, words.join(", ")),
      action("link way-back", say(`${kind}Instead`), () => widget.submit(other_query)));
  }

  return { output, search, resume, checkMember };
}
