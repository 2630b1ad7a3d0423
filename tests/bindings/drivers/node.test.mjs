import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import test from "node:test";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import * as tierwise from "tierwise";

const { Router, TierwiseError, hook, version } = tierwise;
const require = createRequire(import.meta.url);
const RISKY = "deploy the payment system";
const router = new Router();

test("import and require give the same things", () => {
  const { default: whole, "module.exports": _, ...named } = tierwise;
  assert.equal(whole, require("tierwise"));
  assert.deepEqual(named, whole);
  assert.equal(version, require("tierwise/package.json").version);
});

test("every way to call gives the same answer", () => {
  const decision = router.route(RISKY);
  const request = JSON.stringify({ op: "route", prompt: RISKY });
  assert.equal(decision.model, "opus");
  assert.deepEqual(router.call("route", { prompt: RISKY }), decision);
  assert.deepEqual(router.route(RISKY, { state: undefined, now: null, verdict: undefined }), decision);
  assert.deepEqual(JSON.parse(router.callJson(request)), decision);
  assert.deepEqual(JSON.parse(router.callJson(Buffer.from(request))), decision);
  assert.equal(JSON.parse(router.callJson("{")).error.code, "invalid_json");
});

test("the caller's fields are left as they were, and may come from another realm", () => {
  const fields = runInNewContext("Object.freeze({ files: ['a.js'], verdict: { tier: 'T2' } })");
  assert.equal(router.route("tidy this", fields).tier, "T2");
});

test("a misplaced argument is a TypeError", () => {
  assert.throws(() => router.route("hi", "opus"), TypeError);
  assert.throws(() => router.route("hi", { prompt: "again" }), TypeError);
  assert.throws(() => new Router("careful"), TypeError);
  assert.throws(() => hook(undefined), TypeError);
});

test("what JSON cannot hold is refused, not dropped", () => {
  const unfit = [
    [NaN, "expected a finite number"],
    [[-Infinity], "expected a finite number"],
    [1n, "JSON has no form for `BigInt`"],
    [new Date(), "JSON has no form for `Date`"],
    [new Set(), "JSON has no form for `Set`"],
    [{ a: () => 1 }, "JSON has no form for `Function`"],
    [Symbol("a"), "JSON has no form for `Symbol`"],
    [[undefined], "JSON has no form for `Undefined`"],
  ];
  for (const [now, problem] of unfit) {
    assert.throws(() => router.route("hi", { now }), { code: "invalid_json", message: `now: ${problem}` });
    assert.throws(() => router.route("hi", { now }), TierwiseError);
  }
});

test("a cycle and a list that doubles are refused", () => {
  const cycle = {};
  cycle.again = cycle;
  let doubling = ["x".repeat(1000)];
  for (let i = 0; i < 60; i++) doubling = [doubling, doubling];
  assert.throws(() => router.guard("Read", cycle), { code: "invalid_json" });
  assert.throws(() => router.guard("Read", doubling), { code: "too_large" });
});

test("only load reads files", () => {
  writeFileSync(`${process.env.TIERWISE_HOME}/config.toml`, "max_model = 'sonnet'\n");
  writeFileSync(".tierwise.toml", "[guard]\nenabled = false\n");
  assert.equal(new Router().route(RISKY).model, "opus");
  assert.equal(Router.load().route(RISKY).model, "sonnet");
  assert.match(Router.load({ cwd: process.cwd() }).warnings[0], /guard\.enabled/);
  assert.throws(() => Router.load({ config_file: "missing.toml" }), { name: "TierwiseError", code: "invalid_config" });
});

test("eight worker threads give the answers of the main one", async () => {
  const script = `
    const { parentPort, workerData } = require("node:worker_threads");
    const router = new (require(workerData.entry).Router)();
    parentPort.postMessage(workerData.prompts.map((prompt) => router.route(prompt)));`;
  const prompts = Array.from({ length: 200 }, (_, n) => (n % 2 ? `${RISKY} ${n}` : `what is ${n}?`));
  const workerData = { prompts, entry: require.resolve("tierwise") };
  const workers = Array.from({ length: 8 }, () => new Worker(script, { eval: true, workerData }));
  const expected = prompts.map((prompt) => router.route(prompt));
  for (const [answers] of await Promise.all(workers.map((worker) => once(worker, "message")))) {
    assert.deepEqual(answers, expected);
  }
});

const EDIT = "Add a --limit option to the list command and cover it with a test";
const LARGE = '{"tier": "T4", "kind": "design"}';
const response = (text) => ({ model: "haiku", content: [{ type: "text", text }], usage: { input_tokens: 9, output_tokens: 9 } });
const judged = (judge, judge_deadline_ms = 60_000) =>
  new Router({ config: { judges: "always", judge_deadline_ms } }).session({ judge });

test("a stored session keeps the reply, and shares it with the hook", () => {
  const session = router.session({ id: "one" });
  session.route("hello");
  session.record(response("Shall I drop the users table in production?"));
  assert.match(hook({ hook_event_name: "UserPromptSubmit", session_id: "one", prompt: "yes" }), /critical risk/);
  assert.equal(session.route("continue").model, "opus");
  assert.equal(router.session({ state: session.state }).route("continue").model, "opus");
  assert.throws(() => session.record({}), { code: "invalid_request", message: /response\.model/ });
});

test("a judge is sync or async, and route takes only a sync one", async () => {
  assert.equal(judged(() => LARGE).route(EDIT).model, "opus");
  assert.equal((await judged(async () => response(LARGE)).routeAsync(EDIT)).model, "opus");
  assert.throws(() => judged(async () => LARGE).route(EDIT), /routeAsync/);
});

test("late judges hold no route, and are heard before a tool runs", async () => {
  const host = { late_judges: true };
  const sync = judged(() => LARGE);
  assert.equal(sync.route(EDIT, { host }).model, "sonnet");
  assert.equal(sync.guard("Bash", { command: "ls" }).model, "opus");

  const session = judged(async () => LARGE);
  assert.equal((await session.routeAsync(EDIT, { host })).model, "sonnet");
  assert.throws(() => session.guard("Bash", { command: "ls" }), /waitForJudges/);
  assert.equal((await session.waitForJudges()).model, "opus");
  assert.equal(await session.waitForJudges(), null);
});

test("a judge that is late is aborted, and one that fails is reported", async () => {
  const signals = [];
  const late = judged((_, { signal }) => new Promise(() => signals.push(signal)), 20);
  const broken = judged(() => Promise.reject(new Error("no key")));
  for (const [session, cause] of [[late, /deadline/], [broken, /no key/]]) {
    assert.equal((await session.routeAsync(EDIT)).model, "sonnet");
    assert.match(session.warnings.join(), cause);
  }
  assert.deepEqual(signals.map((signal) => signal.aborted), [true, true]);
});

test("a router shows its configuration", () => {
  assert.equal(new Router({ preset: "careful" }).config.preset, "careful");
});
