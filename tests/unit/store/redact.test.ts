import { readFileSync } from "node:fs";
import fc from "fast-check";
import { load, loadAll } from "js-yaml";
import { describe, expect, test } from "vitest";
import { readLogs } from "@/lib/api/objects/logs";
import { redactedYaml } from "@/lib/api/objects/yaml";
import { textAt } from "@/lib/base/fields";
import { ingest } from "@/lib/store/ingest";
import { redactText } from "@/lib/store/redact";

const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
const pem = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----`;
const BODY = "bWFkZS11cCBhbmQgbm8ga2V5IGF0IGFsbA==";
const ENCRYPTED = `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n${BODY}`;

// What must go is between « and ».
const ONE_LINE = [
  '{"Name":"DATABASE","Value":"«a b»","ValueFrom":null}: field is immutable',
  '[{"name":"A","value":"«x\\"y\\\\»"},{"value":"«z»","name":"B"}]',
  'core.EnvVar{Name:"DSN", Value:"«abc»", ValueFrom:(*core.EnvVarSource)(nil)}',
  '{"Name":"A","Value":"« , b»"},"Args":["« a»","«]b»"]',
  'values "db:\\n  password: «correct horse»\\n  user: app" are invalid',
  "open «app:s3cret»@tcp(db:3306)/shop and redis://«:a/b»@cache",
  "&EnvVar{Name:DSN,Value:«abc»,ValueFrom:nil,}",
  "[{Name:DSN Value:«abc» ValueFrom:<nil>}]",
  "got [map[name:DSN value:«abc»]]",
  "env: [{name: DSN, value: «abc»}]",
  '"Command":["«sh»","-c","«login x»"],"Args":["--dsn=«a»","--user","«b»"],"WorkingDir":""',
  'Args:[]string{"--dsn=«a»", "«b»"}, WorkingDir:""',
  "Args:[--dsn=«a» «b»] WorkingDir:",
  '{"secretAccessKey":"«abc»","region":"eu"}',
  '{"password":«1234»,"user":"app"}',
  "{'api_key': '«a b»'}",
  '{"auths":{"r":{"auth":"«dXNlcjpwYXNzd29yZA==»"}}}',
  'Config{User:"app", Password:"«abc»"}',
  "got map[credentials:map[password:«abc» user:app]]",
  "got map[user:app token:«abc»]",
  'invalid value password="«a b»" given',
  "SECRET_KEY=«ab&c;d» DB_PASS=«x»,user=app",
  "login --password «s3cret» failed",
  "yaml: line 3: password: «swordfish»",
  "connecting with db_password: «swordfish»",
  "using token: «4f9a1c77d2» for app",
  'spec.adminPassword: Invalid value: "«abc»": too short',
  ".stringData.password: expected string, got &value.valueUnstructured{Value:«1234»}",
  'parse "https://«deploy:ab/cd»@git.example.com/x": invalid port ":«ab»" after host',
  'Post "https://hooks.slack.com/services/«T0/B0/madeUp»": timeout',
  "POST https://discord.com/api/webhooks/«1/made-up» giving up",
  "https://a.webhook.office.com/webhookb2/«a@b/IncomingWebhook/c/d» answered 400",
  "identity «AGE-SECRET-KEY-1MADEUPMADEUPMADEUPMADEUP» is malformed",
  `bad key «${escaped(pem("RSA PRIVATE KEY", ENCRYPTED))}»: no passphrase`,
];
const SEVERAL_LINES = [
  "env:\n  - name: DSN\n    value: «a b»\n  - name: B\n    valueFrom: {}",
  "db:\n  password: «correct horse»\n  user: app",
  "db:\n  privateKey: «|\n    one\n    two»\n  user: app",
  '  "Name": "DSN",\n-   "Value": "«old»",\n+   "Value": "«new»",',
  'cut short: {"password":"«abc»\nnext line',
  "2026-12-01 INFO token: «swordfish»\nnext line",
  `«${pem("RSA PRIVATE KEY", ENCRYPTED)}»\nnext line`,
  `«${pem("PGP PRIVATE KEY BLOCK", BODY)}»`,
  `«-----BEGIN EC PRIVATE KEY-----\n${ENCRYPTED}»... was cut`,
  `«${BODY}\n-----END PRIVATE KEY-----»\nnext line`,
];

test.each(
  [...ONE_LINE, ...ONE_LINE.map(escaped), ...ONE_LINE.map(escaped).map(escaped), ...SEVERAL_LINES].filter(
    // Go quotes a port once.
    (marked) => !marked.includes('port \\\\\\"'),
  ),
)("only the credential goes from %s", (marked) => {
  const redacted = marked.replace(/«[^»]*»/g, "[redacted]");
  expect(redactText(marked.replace(/[«»]/g, ""))).toBe(redacted);
  expect(redactText(redacted)).toBe(redacted);
});

test.each([
  `failed to get secret 'flux-system/git-token': secrets "git-token" not found`,
  'could not read secret "db-password": timed out',
  "Secret/shop/db-password: dry-run failed",
  "missing secret: db-2024",
  'secret: "db" not found',
  '{"msg":"syncing","secret":"shop/db-1"}',
  "couldn't find key password in Secret shop/db",
  '"ValueFrom":{"SecretKeyRef":{"Name":"db","Key":"password"}}',
  '{"Name":"DSN","Value":"","ValueFrom":{"secretKeyRef":{"name":"db","key":"token"}}}',
  "secretName: db-1, existingSecret: db-2, imagePullSecret: db-3",
  '"AutomountServiceAccountToken":null,"Args":null',
  "token expired",
  'msg="cannot get token:" err="timed out"',
  "client.GetRefreshToken: connection refused",
  "invalid token: expired",
  "token: signature is invalid",
  "failed to fetch anonymous token: unexpected status: 401 Unauthorized",
  "failed to get token: dial tcp 192.0.2.1:443: i/o timeout",
  "failed to get token: AADSTS700016: Application not found",
  "failed to get AWS credentials: NoCredentialProviders",
  "failed to read password: EOF",
  "could not refresh access_token: connection refused",
  'Get "https://registry.example.com/token": x509: certificate has expired',
  'unexpected token: "}"',
  "Access denied for user 'app' (using password: YES)",
  "spec.password: Required value",
  "- auth.password: Invalid type. Expected: string, given: integer",
  'metadata.name: Invalid value: "Web_1": must be lower case',
  'mapping values are not allowed here, expected "key: value"',
  'yaml: line 4: mapping key "password" already defined at line 2',
  "cannot get sops data key: 0 successful groups required, got 0",
  "password: ${DB_PASSWORD}",
  'token: "{{ .spec.token }}"',
  "rule self.password == '' failed",
  "flag --token is required",
  "arn:aws:secretsmanager:eu-west-1:1:secret:db-Ab12 is not readable",
  'pulling image "registry.example.com/token:1.2" and vault-token:8200',
  "oci://registry.example.com:5000/app@sha256:0123 and oci://registry.example.com/app:1@sha256:0123",
  "expected -----BEGIN PRIVATE KEY----- at the start",
  "invalid signature: openpgp: signature made by unknown entity",
  'invalid port ":http" after host',
])("the cause stays in %s", (text) => {
  expect(redactText(text)).toBe(text);
  expect(readLogs(text, 1).text).toBe(text);
});

test("redacting twice is redacting once", () => {
  const pieces = ["password", "token", "secret", "name", "value", "Args", "get ", "a1b2c3", "x", "://", "--"];
  const unit = fc.constantFrom(...pieces, ": ", '":"', ...":= \n\"'\\,{}[]@/&|");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 24, size: "max" }), (text) => {
      const once = redactText(text);
      return redactText(once) === once;
    }),
    { numRuns: 20_000, seed: 1 },
  );
});

// Anything worse than linear would not end at this length.
test.each([
  "token:",
  "token: a ",
  'secret: "',
  "://a:",
  "name:a value",
  "args:[",
  "eyJ-",
  "-----BEGIN PRIVATE KEY-----",
  "\\",
])("a megabyte of %s is read to its end", (unit) => {
  const text = `${unit.repeat(2 ** 20 / unit.length)}\n\n.\npassword=abc`;
  expect(redactText(text).slice(-19)).toBe("password=[redacted]");
});

describe("an object", () => {
  test("keeps none of the credentials that its messages quote, and keeps the cause", () => {
    const objects = loadAll(readFileSync("tests/unit/store/credentials.yaml", "utf8"));
    const held = JSON.stringify(objects.map(ingest));
    expect(objects).toHaveLength(7);
    expect(held + objects.map(redactedYaml).join()).not.toContain("made-up-secret");
    expect(held).toMatch(/DB_PASSWORD.*field is immutable/);
  });

  test.each(["example.com/v1", "notification.toolkit.fluxcd.io/v1"])(
    "of %s loses its variables and arguments",
    (apiVersion) => {
      const from = { name: "B", valueFrom: { secretKeyRef: { name: "db", key: "password" } } };
      const spec = (x: string) => ({
        env: [{ name: "A", value: x }, from, `C=${x}`],
        pod: { extraEnv: { A: x }, command: [x], args: [`--dsn=${x}`, "-p", x], extraArgs: { dsn: x } },
        task: { environment: { DSN: x } },
        compose: { environment: [`DSN=${x}`] },
        lambdas: [{ environment: { variables: { DSN: x } } }, { environment: [{ variables: { DSN: x } }] }],
        environment: "prod-eu-1",
        params: [
          { name: "apiKey", value: x },
          { name: "size", value: "3" },
        ],
        secretAccessKey: x,
        stage: { env: "production", existingSecret: "db", automountServiceAccountToken: true },
      });
      const object = { apiVersion, kind: "Site", metadata: { name: "web" }, spec: spec("abc") };
      expect(ingest(object).spec).toEqual(spec("[redacted]"));
      expect(load(redactedYaml(object)).spec).toEqual(spec("[redacted]"));
    },
  );

  test("that holds a Katalog keeps its structure", () => {
    const katalog = (x: string) => `token: {reason: Rotated}
secret:
  reason: Synced
call: {token: ${x}, args: [${x}, "${x}"], url: a}
env:
  - name: A
    value: ${x}
when:
  - {field: spec.token, value: set}
`;
    const data = { "katalog.yaml": katalog("abc") };
    const held = ingest({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "k" }, data });
    expect(textAt(held, "data", "katalog.yaml")).toBe(katalog("REDACTED"));
  });
});
