// Prints the resident bytes when warm, and after a million more calls. One call in ten is refused.

import { Router, TierwiseError } from "tierwise";

const router = new Router();
let state;
for (const calls of [300_000, 1_000_000]) {
  for (let n = 0; n < calls; n++) {
    try {
      state = router.route(`rename helper ${n}`, { state, files: n % 10 ? ["a.js"] : "a.js" }).state;
    } catch (error) {
      if (!(error instanceof TierwiseError)) throw error;
    }
  }
  globalThis.gc();
  console.log(String(process.memoryUsage.rss()));
}
