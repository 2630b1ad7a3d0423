from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic

from tierwise.langchain import TierwiseMiddleware


def write_file(path: str, content: str) -> str:
    """Writes a file."""
    return "ok"


async def converse(prompts, stream):
    model = ChatAnthropic(model="claude-sonnet-5-6", max_retries=0, output_config={"effort": "max"}, streaming=stream)
    agent = create_agent(model, [write_file], middleware=[TierwiseMiddleware()])
    messages = []
    for prompt in prompts:
        state = {"messages": [*messages, ("user", prompt)]}
        messages = (await agent.ainvoke(state) if stream else agent.invoke(state))["messages"]
    return messages[-1].text
