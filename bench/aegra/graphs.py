"""One-node graphs with no model: one gives the fixed reply, and one holds its streams open."""

import asyncio
import os
from collections.abc import Awaitable, Callable

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph

REPLY = os.environ["BENCH_REPLY"]


async def answer(_: MessagesState) -> MessagesState:
    return {"messages": [AIMessage(REPLY)]}


async def wait(state: MessagesState) -> MessagesState:
    await asyncio.sleep(300)
    return await answer(state)


def graph_of(node: Callable[[MessagesState], Awaitable[MessagesState]]) -> CompiledStateGraph:
    return StateGraph(MessagesState).add_node("agent", node).add_edge(START, "agent").compile()


fixed = graph_of(answer)
waiting = graph_of(wait)
