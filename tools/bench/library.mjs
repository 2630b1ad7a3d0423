// The Node half of library.py, which gives the inputs on standard input and explains the method.

import { readFileSync } from "node:fs";
import { Router } from "tierwise";

/** @type {{ prompt: string, usage: import("tierwise").UsageEvent, response: object, conversations: unknown[][] }} */
const { prompt, usage, response, conversations } = JSON.parse(readFileSync(0, "utf8"));
const router = new Router();
const [session, recording] = [router.session(), router.session()];
/** @type {string | undefined} */
let state;

const works = [
  () => {
    state = router.route(prompt, { state, now: Date.now() / 1000, host: { judges: false } }).state;
    state = router.observe({ ...usage, at: Date.now() / 1000 }, { state }).state;
  },
  () => [session.route(prompt), session.observe(usage)],
  () => [recording.route(prompt), recording.record(response)],
  ...conversations.map((messages) => () => router.route({ messages })),
];

/** @type {(work: () => unknown) => number} */
function batch(work) {
  const start = performance.now();
  let calls = 0;
  for (; performance.now() - start < 30; calls++) work();
  return (1000 * (performance.now() - start)) / calls;
}

const rounds = Array.from({ length: 31 }, () => works.map(batch));
console.log(JSON.stringify(works.map((_, at) => rounds.map((round) => round[at]).toSorted((a, b) => a - b)[15])));
