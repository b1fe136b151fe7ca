// An OpenID Connect issuer for the jwt row. GET /token gives a token for the audience "bench".
// Usage: node issuer.mjs ADDRESS

import { generateKeyPairSync, sign } from "node:crypto";
import { createServer } from "node:http";

const issuer = `http://${process.argv[2]}`;
const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const key = { kid: "bench", alg: "RS256" };

const claims = {
  iss: issuer,
  aud: "bench",
  sub: "bench",
  exp: Math.floor(Date.now() / 1e3) + 3600,
};
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const signed = `${encode({ ...key, typ: "JWT" })}.${encode(claims)}`;
const signature = sign("sha256", Buffer.from(signed), privateKey).toString("base64url");

const pages = {
  "/.well-known/openid-configuration": { issuer, jwks_uri: `${issuer}/keys` },
  "/keys": { keys: [{ ...publicKey.export({ format: "jwk" }), ...key, use: "sig" }] },
  "/token": `${signed}.${signature}`,
};

const { port, hostname } = new URL(issuer);
createServer((request, response) => {
  response.writeHead(request.url in pages ? 200 : 404, { "content-type": "application/json" });
  response.end(JSON.stringify(pages[request.url]));
}).listen(Number(port), hostname);
