
const TOKEN_PATIENCE = 3000;

function rolesIn(token) {
  try {
    return JSON.stringify(JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).roles.sort());
  } catch {
    return "";
  }
}

// The reply's text; "" for a visitor who is not signed in, and null if the host did not say.
async function fetchToken(url) {
  const options = { cache: "no-store", signal: AbortSignal.timeout(TOKEN_PATIENCE) };
  try {
    // A redirect to a login on another origin fails as a broken connection does, unless it is left alone.
    const reply = await fetch(url, options).catch(() => fetch(url, { ...options, redirect: "manual" }));
    if (reply.status >= 500) throw new Error(`status ${reply.status}`);
    return reply.ok ? await reply.text() : "";
  } catch (error) {
    console.error(`Siteseek: ${url} gave no token (${error.message}). Does it answer, and is it in this page's connect-src?`);
    return null;
  }
}

// Who is signed in at the host. It sends "change" whenever that turns out to be someone with other roles.
function createMember(options) {
  const member = Object.assign(new EventTarget(), { hasTokens: "token" in options || "tokenUrl" in options, token: "", check, noteSignIn });
  let timesAsked = 0, lastAnswered = 0;

  // The host is asked each time, since a member can sign out without leaving its page.
  async function check() {
    const asking = ++timesAsked;
    const given = options.tokenUrl ? await fetchToken(options.tokenUrl) : options.token ?? "";
    // A visitor who is not signed in may be sent the login page instead.
    const found = given?.trim().match(/^[\w-]+\.[\w-]+\.[\w-]+$/)?.[0] ?? "";
    // An earlier question's answer may come late, and still name a member who has left.
    if (asking > lastAnswered) {
      const changed = lastAnswered && rolesIn(found) !== rolesIn(member.token);
      [lastAnswered, member.token, member.unknown] = [asking, found, given === null];
      if (changed) member.dispatchEvent(new Event("change"));
    }
    return member.token;
  }

  function noteSignIn(signIn) {
    if (member.hasTokens || !signIn) return;
    const changed = member.signIn && member.signIn !== signIn;
    member.signIn = signIn;
    if (changed) member.dispatchEvent(new Event("change"));
  }

  return member;
}
