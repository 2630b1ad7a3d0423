// Answers each line of input through the method of its operation. The argument has the router's options.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { Router, TierwiseError } from "tierwise";

const addon = "./node_modules/tierwise/bindings-node/tierwise.node";
const positional = new Map(JSON.parse(createRequire(import.meta.url)(addon).describe()).operations);

function call(router, { op, ...fields }) {
  if (!positional.has(op)) return router.call(op, fields);
  if (op === "route" && fields.messages) return router.route(fields);
  const values = positional.get(op).map((name) => fields[name]);
  for (const name of positional.get(op)) delete fields[name];
  return router[op.replace(/_(.)/g, (_, letter) => letter.toUpperCase())](...values, fields);
}

const router = new Router(JSON.parse(process.argv[2]));
let target = router;
for await (const line of createInterface({ input: process.stdin })) {
  if (line === "session") {
    target = router.session();
    continue;
  }
  try {
    console.log(JSON.stringify(call(target, JSON.parse(line))));
  } catch (error) {
    if (!(error instanceof TierwiseError)) throw error;
    console.log(JSON.stringify({ error: { code: error.code, message: error.message } }));
  }
}
