// Prints the microseconds that a route of the given file takes from Node. compare.py gives the method.

import { readFileSync } from "node:fs";
import { Router } from "tierwise";

const [router, prompt] = [new Router(), readFileSync(process.argv[2] ?? 0, "utf8")];

/** @returns {number} */
function batch() {
  const start = performance.now();
  let calls = 0;
  for (; performance.now() - start < 50; calls++) router.route(prompt);
  return (1000 * (performance.now() - start)) / calls;
}

console.log(Array.from({ length: 15 }, batch).toSorted((a, b) => a - b)[7]);
