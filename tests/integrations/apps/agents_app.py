from agents import Agent, ModelSettings, Runner, function_tool

from tierwise.openai_agents import TierwiseModel


@function_tool
def write_file(path: str, content: str) -> str:
    return "ok"


async def converse(prompts, stream):
    settings = ModelSettings(reasoning={"effort": "max"}, include_usage=True)
    model = TierwiseModel("litellm/anthropic/claude-sonnet-5-6")
    agent = Agent(name="Helper", model=model, model_settings=settings, tools=[write_file])
    history = []
    for prompt in prompts:
        items = [*history, {"role": "user", "content": prompt}]
        if stream:
            result = Runner.run_streamed(agent, items)
            async for _ in result.stream_events():
                pass
        else:
            result = await Runner.run(agent, items)
        history = result.to_input_list()
    return result.final_output
