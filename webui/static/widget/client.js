
const SERVER_PATIENCE = 20000;

// Talks to the server that the script came from. A member's token travels in headers and form bodies, never in a URL.
function createClient(script, member) {
  const options = script.dataset;
  let sendsCookies = COOKIES_ALLOWED;

  // The server's own cookie may be left from an earlier member, and never counts.
  function address(path, parameters) {
    const url = new URL(path, script.src);
    for (const [name, value] of Object.entries({ profile: options.profile, ...parameters, ...(member.hasTokens || { session: "off" }) })) {
      for (const each of [].concat(value)) if (each) url.searchParams.append(name, each);
    }
    for (const site of options.site?.match(/[^\s,]+/g) ?? []) url.searchParams.append("site", site);
    return url;
  }

  function presenting(bearer, cookies = sendsCookies) {
    const credentials = member.hasTokens ? "omit" : cookies ? "include" : "same-origin";
    return { credentials, headers: bearer ? { Authorization: `Bearer ${bearer}` } : {} };
  }

  // A proxy's cookies may be needed, but browsers refuse a reply that is open to any origin if the request had cookies.
  // This script may have been cached before the server's setting changed, so the replies have the last word.
  async function send(url, bearer, signal) {
    const attempt = (cookies) => fetch(url, { signal, ...presenting(bearer, cookies) });
    if (member.hasTokens) return attempt();
    const usual = sendsCookies && await attempt(true).catch(() => null);
    if (usual) return usual;
    const without = await attempt(false).catch(() => null);
    signal.throwIfAborted();
    sendsCookies = !without || without.headers.has("Access-Control-Allow-Credentials");
    return sendsCookies ? attempt(true) : without;
  }

  // The answer has `signInLost` if it may lack a member's pages.
  async function get(path, parameters, cancelled) {
    const url = address(path, parameters);
    const signal = AbortSignal.any([AbortSignal.timeout(SERVER_PATIENCE), cancelled].filter(Boolean));
    let reply = await send(url, await member.check(), signal);
    if (reply.status === 401 && options.tokenUrl) reply = await send(url, await member.check(), signal);
    const refused = reply.status === 401;
    if (refused) reply = await send(url, "", signal); // the public pages are better than none
    member.noteSignIn(reply.headers.get("Siteseek-Sign-In"));
    const signInLost = refused || member.unknown;
    if (reply.ok) return Object.assign(await reply.json(), { signInLost });
    const { error } = await reply.json().catch(() => ({ error: `status ${reply.status}` }));
    throw Object.assign(new Error(error), { status: reply.status, signInLost });
  }

  // A site that issues tokens always posts, so that the empty token of a visitor who has left signs them out.
  function openPage(parameters) {
    const url = address("search", { ...parameters, session: member.unknown && "lost" });
    if (!member.hasTokens) return location.assign(url);
    const form = element("form", { method: "post", action: new URL("session", script.src), "accept-charset": "utf-8", hidden: "" },
      ...[...url.searchParams, ["token", member.token]].map(([name, value]) => element("input", { type: "hidden", name, value })));
    document.body.append(form);
    form.submit();
  }

  // It outlives the page, which the click is about to leave.
  function countClick(parameters) {
    return fetch(address("api/click", parameters), { method: "POST", keepalive: true, ...presenting(member.token) });
  }

  // With single sign-on, only the server knows who is signed in.
  const checkMember = () => (member.signIn ? get("api/profile").catch(() => {}) : member.check());
  const signInUrl = () => member.signIn === "none" && new URL(`sso/sign-in?next=${encodeURIComponent(location)}`, script.src);

  return { checkMember, signInUrl, get, openPage, countClick };
}
