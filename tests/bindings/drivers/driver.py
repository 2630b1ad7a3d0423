"""Answers each line of input through the method of its operation. The argument has the router's options."""

import json
import sys

import tierwise
from tierwise._native import OPERATIONS

POSITIONAL = {name: positional for name, _, positional in OPERATIONS}


def call(router, request):
    op = request.pop("op")
    if not (isinstance(op, str) and op in POSITIONAL):
        return router.call(op, **request)
    return getattr(router, op)(*[request.pop(name, None) for name in POSITIONAL[op]], **request)


router = tierwise.Router(**json.loads(sys.argv[1]))
target = router
for line in sys.stdin.buffer:
    if line == b"session\n":
        target = router.session()
        continue
    try:
        answer = call(target, json.loads(line))
    except tierwise.TierwiseError as error:
        answer = {"error": {"code": error.code, "message": error.message}}
    text = json.dumps(answer)
    assert json.loads(text) == answer, "the answer has a tuple, or a key that is no string"
    print(text, flush=True)
