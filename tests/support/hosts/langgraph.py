"""A graph of one's own, run synchronously, with a checkpointer."""

import asyncio
import uuid

from langchain_core.tools import tool as as_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from support.hosts import named
from support.hosts.langchain import Scripted
from toolscreen.integrations.langchain import ScreenMiddleware, screened_tool_node


async def run(screener, tools, script, **options):
    tools, model = [as_tool(named(*tool)) for tool in tools.items()], Scripted(script=script)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    if screener:
        graph.add_node(screened_tool_node(tools, ScreenMiddleware(screener, **options), handle_tool_errors=True))
    else:
        graph.add_node(ToolNode(tools, handle_tool_errors=True))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    app, config = graph.compile(InMemorySaver()), {"configurable": {"thread_id": uuid.uuid4().hex}}
    stream = app.stream({"messages": ["Go."]}, config, stream_mode=["messages", "updates", "tools"])
    script.events = repr(await asyncio.to_thread(list, stream))
    script.history = repr([state.values for state in app.get_state_history(config)])
    script.answer = app.get_state(config).values["messages"][-1].content
