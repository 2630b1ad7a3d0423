"""Sends each argument as one prompt of a Claude Agent SDK session, with Tierwise's plugin loaded."""

import asyncio
import sys

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ResultMessage

import tierwise


async def main() -> None:
    options = ClaudeAgentOptions(plugins=[{"type": "local", "path": tierwise.plugin_path()}])
    async with ClaudeSDKClient(options) as client:
        for prompt in sys.argv[1:]:
            await client.query(prompt)
            async for message in client.receive_response():
                if isinstance(message, ResultMessage):
                    print(message.result)


asyncio.run(main())
