import agent_framework as af

from support.hosts import DONE, named
from toolscreen.integrations.agent_framework import screen_middleware


class Scripted(af.FunctionInvocationLayer, af.ChatMiddlewareLayer, af.BaseChatClient):
    def __init__(self, script):
        super().__init__(function_invocation_configuration={"include_detailed_errors": True})
        self.script = script

    def _inner_get_response(self, *, messages, stream, options, **_):
        results = [c for message in messages for c in message.contents if c.type == "function_result"]
        calls = self.script.next_calls({c.call_id: c.result for c in results}, str([m.to_dict() for m in messages]))
        contents = [af.Content.from_function_call(id, tool, arguments={"text": text}) for id, tool, text in calls]

        async def updates():
            yield af.ChatResponseUpdate(role="assistant", contents=contents or [af.Content.from_text(DONE)])

        return af.ResponseStream(updates(), finalizer=af.ChatResponse.from_updates)


async def run(screener, tools, script, **options):
    middleware = screen_middleware(screener, **options) if screener else []
    agent = af.Agent(Scripted(script), tools=[af.tool(named(*tool)) for tool in tools.items()], middleware=middleware)
    session = agent.create_session()
    stream = agent.run("Go.", session=session, stream=True)
    script.events = str([update.to_dict() async for update in stream])
    response = await stream.get_final_response()
    script.answer = response.text
    script.history = f"{session.to_dict()} {[vars(c) for message in response.messages for c in message.contents]}"
