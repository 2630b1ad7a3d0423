from anthropic import AsyncAnthropic
from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from tierwise.pydantic_ai import Tierwise


def write_file(path: str, content: str) -> str:
    return "ok"


async def converse(prompts, stream):
    provider = AnthropicProvider(anthropic_client=AsyncAnthropic(max_retries=0))
    model = AnthropicModel("claude-sonnet-5-6", provider=provider)
    agent = Agent(model, tools=[write_file], model_settings={"anthropic_effort": "max"}, capabilities=[Tierwise()])
    history = []
    for prompt in prompts:
        if stream:
            async with agent.run_stream(prompt, message_history=history) as result:
                output = await result.get_output()
        else:
            result = await agent.run(prompt, message_history=history)
            output = result.output
        history = result.all_messages()
    return output
