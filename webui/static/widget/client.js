
function rolesIn(token) {
  try {
    return JSON.stringify(JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).roles.sort());
  } catch {
    return "";
  }
}

// Talks to the server that the script came from. A member's token travels in headers and form bodies, never in a URL.
function createClient(script) {
  const options = script.dataset;
  const issuesTokens = "token" in options || "tokenUrl" in options;
  // The server's own cookie may be left from an earlier member, and never counts. A proxy's cookies may be needed.
  const credentials = issuesTokens ? "omit" : CREDENTIALS, session = issuesTokens ? "" : "off";
  const presenting = (bearer) => ({ credentials, headers: bearer ? { Authorization: `Bearer ${bearer}` } : {} });
  const events = new EventTarget();
  let latestToken = "", timesAsked = 0, lastAnswered = 0;

  function address(path, parameters) {
    const url = new URL(path, script.src);
    for (const [name, value] of Object.entries({ profile: options.profile, ...parameters, session })) {
      if (value) url.searchParams.set(name, value);
    }
    for (const site of options.site?.match(/[^\s,]+/g) ?? []) url.searchParams.append("site", site);
    return url;
  }

  // The host is asked each time, since a member can sign out without leaving its page.
  async function token() {
    const asking = ++timesAsked;
    const given = !options.tokenUrl ? options.token ?? "" : await fetch(options.tokenUrl, { cache: "no-store" })
      .then((reply) => (reply.ok ? reply.text() : ""))
      .catch(() => "");
    // A visitor who is not signed in may be sent the login page instead.
    const found = given.trim().match(/^[\w-]+\.[\w-]+\.[\w-]+$/)?.[0] ?? "";
    // An earlier question's answer may come late, and still name a member who has left.
    if (asking > lastAnswered) {
      const changed = lastAnswered && rolesIn(found) !== rolesIn(latestToken);
      [lastAnswered, latestToken] = [asking, found];
      if (changed) events.dispatchEvent(new Event("member"));
    }
    return latestToken;
  }

  async function get(path, parameters, signal) {
    const send = (bearer) => fetch(address(path, parameters), { signal, ...presenting(bearer) });
    let reply = await send(await token());
    if (reply.status === 401 && options.tokenUrl) reply = await send(await token());
    if (reply.status === 401) reply = await send(""); // the public pages are better than none
    if (!reply.ok) throw Object.assign(new Error((await reply.json()).error), { status: reply.status });
    return reply.json();
  }

  // A site that issues tokens always posts, so that the empty token of a visitor who has left signs them out.
  async function openPage(parameters) {
    if (!issuesTokens) return location.assign(address("search", parameters));
    const { searchParams } = address("search", parameters);
    const fields = [...searchParams, ["token", await token()]];
    const form = element("form", { method: "post", action: new URL("session", script.src), hidden: "" },
      ...fields.map(([name, value]) => element("input", { type: "hidden", name, value })));
    document.body.append(form);
    form.submit();
  }

  // It outlives the page, which the click is about to leave.
  function countClick(parameters) {
    return fetch(address("api/click", parameters), { method: "POST", keepalive: true, ...presenting(latestToken) });
  }

  // `checkMember` asks who is signed in. Whenever that turns out to be someone with other roles, the listeners are called.
  return { get, openPage, countClick, checkMember: token, onOtherMember: (listener) => events.addEventListener("member", listener) };
}
