"""Exchanges with a real server, played live or from a file in `recorded/`.

To record again, serve granite-4.0-350m with a context of 4,096 tokens, then:

    python -m tests.models.recording llama.cpp http://127.0.0.1:8080
"""

import asyncio
import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
from google.adk.models.llm_request import LlmRequest
from google.genai import types

from filrouge import ModelUnavailable
from filrouge.models import choose_model

RECORDED = Path(__file__).parent / "recorded"
# Long, or about the machine that recorded.
_LEFT_OUT = ("model_path", "chat_template", "modelfile", "template", "tensors")
_WEATHER = types.FunctionDeclaration(
    name="get_weather",
    description="Get the current weather in a city.",
    parameters_json_schema={"type": "object", "properties": {"city": {"type": "string"}}},
)


async def play(url, refuses_overflow):
    model, seen = choose_model(url), {}

    async def ask(*contents, stream=False, **config):
        tools = [types.Tool(function_declarations=[_WEATHER])]
        config = types.GenerateContentConfig(tools=tools, **config)
        request = LlmRequest(contents=list(contents), config=config)
        return [response async for response in model.generate_content_async(request, stream)]

    question = types.UserContent("What is the weather in Orléans? Use the tool.")
    (seen["call"],) = await ask(question)
    *_, seen["streamed call"] = await ask(question, stream=True)
    call = seen["streamed call"].content
    result = types.Part.from_function_response(name="get_weather", response={"celsius": 17})
    result.function_response.id = call.parts[-1].function_call.id
    seen["answer"] = await ask(question, call, types.UserContent(result), stream=True)
    (seen["cut"],) = await ask(types.UserContent("Describe the sea."), max_output_tokens=3)
    seen["size"] = await model.context_size()
    if refuses_overflow:
        try:
            await ask(types.UserContent("1 2 " * 1100))
        except ModelUnavailable as error:
            seen["overflow"] = error
    return seen


@contextmanager
def serving(answer):
    """`answer(path, body)` gives an exchange: its status, type and reply."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            exchange = answer(self.path, json.loads(body or "null"))
            self.send_response(exchange["status"])
            self.send_header("Content-Type", exchange["type"])
            self.end_headers()
            self.wfile.write(exchange["reply"].encode())

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def replaying(name):
    """A server that answers only the very requests that the real one was sent."""
    lines = (RECORDED / f"{name}.jsonl").read_text("utf-8").splitlines()
    exchanges = [json.loads(line) for line in lines]

    def answer(path, body):
        unknown = {"status": 400, "type": "text/plain", "reply": f"Not recorded: {path} {body}"}
        return next((e for e in exchanges if (e["path"], e["body"]) == (path, body)), unknown)

    return serving(answer)


def record(name, root):
    lines = []

    def answer(path, body):
        response = httpx.request("POST" if body else "GET", root + path, json=body, timeout=300)
        kind, reply = response.headers["Content-Type"], response.text
        if "json" in kind:
            reply = json.dumps({k: v for k, v in response.json().items() if k not in _LEFT_OUT})
        exchange = {"status": response.status_code, "type": kind, "reply": reply}
        lines.append(json.dumps({"path": path, "body": body, **exchange}, ensure_ascii=False))
        return exchange

    with serving(answer) as url:
        print(asyncio.run(play(url, refuses_overflow=name != "ollama")))
    (RECORDED / f"{name}.jsonl").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    record(*sys.argv[1:])
