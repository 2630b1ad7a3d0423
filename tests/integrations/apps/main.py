"""Holds each conversation in the named app, with or without streaming, and prints its last reply or its error."""

import asyncio
import importlib
import json
import sys


async def main(app, conversations):
    for prompts, stream in conversations:
        try:
            print(await app.converse(prompts, stream))
        except Exception as error:
            print("status", error.status_code)


asyncio.run(main(importlib.import_module(sys.argv[1]), json.load(sys.stdin)))
