// An OpenID provider on loopback: node provider.js PASSWORD ACCOUNTS. It prints its URL, and ends with its input.
// Its login has three pages: the name, in a form that a script builds; the password; and consent.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const password = process.argv[2], accounts = JSON.parse(process.argv[3]), attempts = [];
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const page = (body) => `<!doctype html><html lang="en"><title>Provider</title><h1>Provider</h1>${body}</html>`;

const provider = new Provider(issuer, {
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: ["a key for the tests"] },
  claims: { openid: ["sub"], profile: ["name"], email: ["email", "email_verified"], groups: ["groups", "realm_access"] },
  findAccount: (_, sub) => accounts[sub] && { accountId: sub, claims: () => ({ sub, ...accounts[sub] }) },
  pkce: { required: () => true },
  fetch: (url, { dispatcher, ...options }) => fetch(url, options), // its clients are on loopback too
  renderError: (context, error) => void (context.body = page(error.error_description)),
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    backchannelLogout: { enabled: true },
    rpInitiatedLogout: {
      logoutSource(context, form) {
        context.body = page(`${form}<button form="op.logoutForm" name="logout" value="yes">Leave</button>`);
      },
      postLogoutSuccessSource: (context) => void (context.body = page("You have left.")),
    },
  },
});

const NAME = `<div id="app"></div><script>
  app.innerHTML = '<form method="post"><label>Name <input name="username"></label><button>Next</button></form>';
</script>`;
const askPassword = (name, alert = "") => `<p role="alert">${alert}</p><form method="post">
  <input type="hidden" name="username" value="${encodeURIComponent(name)}">
  <label>Password <input type="password" name="password"></label><button>Sign in</button></form>`;
const CONSENT = `<form method="post"><button name="deny" value="1">Cancel</button><button>Allow</button></form>`;

async function interact(request, response) {
  const { prompt, params, session } = await provider.interactionDetails(request, response);
  const form = new URLSearchParams(await text(request));
  const show = (body) => response.setHeader("Content-Type", "text/html").end(page(body));
  const finish = (result) => provider.interactionFinished(request, response, result);
  if (prompt.name === "login") {
    const name = form.get("username");
    if (!form.has("password")) return show(name ? askPassword(name) : NAME);
    attempts.push(name);
    const isRight = accounts[name] && form.get("password") === password;
    return isRight ? finish({ login: { accountId: name } }) : show(askPassword(name, "Wrong name or password."));
  }
  if (request.method === "GET") return show(CONSENT);
  if (form.has("deny")) return finish({ error: "access_denied" });
  const grant = new provider.Grant({ accountId: session.accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return finish({ consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
server.on("request", async (request, response) => {
  if (request.url === "/attempts") return response.end(JSON.stringify(attempts));
  if (!request.url.startsWith("/interaction/")) return serve(request, response);
  await interact(request, response).catch((error) => response.writeHead(400).end(error.message));
});
process.stdin.on("end", () => process.exit()).resume();
console.log(`Listening at ${issuer}`);
