"""A local HTTP server that speaks Gemini's and OpenAI's wire protocols from a script."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    name: str
    args: dict


@dataclass
class Refusal:
    status: int
    message: str = "no"


@dataclass
class Raw:
    """Any reply. A list is sent as a stream of events."""

    data: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class ModelServer(ThreadingHTTPServer):
    """A reply is text, a list of `Call`s, a `Refusal`, `Raw`, a page in bytes, or a function of
    the body. The last reply is repeated. `pages` answers other paths, outside `requests`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = ["Hello there."]
        self.models = ["only-model"]
        self.requests = []
        self.pages = {}
        self.asked = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        listed = {"object": "list", "data": [{"id": name} for name in self.server.models]}
        if (page := self.server.pages.get(self.path, listed)) is not None:  # None hangs up.
            self._send(200, page)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in self.server.pages:
            return self.do_GET()
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Request(self.path, headers, body))
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, Refusal):
            self._send(reply.status, {"error": {"code": reply.status, "message": reply.message}})
        elif isinstance(reply, Raw) and isinstance(reply.data, list):
            self._stream(reply.data)
        elif isinstance(reply, Raw):
            self._send(reply.status, reply.data, headers=reply.headers)
        elif isinstance(reply, bytes):
            self._send(200, reply.decode(), "text/html")
        elif ":streamGenerateContent" in self.path:
            self._stream(_gemini_chunks(reply))
        elif ":generateContent" in self.path:
            self._send(200, _gemini(_gemini_parts(reply), last=True))
        elif body.get("stream"):
            self._stream([*_openai_chunks(reply), "[DONE]"])
        else:
            self._send(200, _openai_completion(reply))

    def _send(self, status, data, kind="application/json", headers=None):
        payload = (data if isinstance(data, str) else json.dumps(data)).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(payload)))
        for name, value in ({"Retry-After-Ms": "1"} if headers is None else headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def _stream(self, chunks):
        lines = (chunk if isinstance(chunk, str) else json.dumps(chunk) for chunk in chunks)
        self._send(200, "".join(f"data: {line}\n\n" for line in lines), "text/event-stream")


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _gemini_parts(reply):
    if isinstance(reply, str):
        return [{"text": reply}]
    return [
        {"functionCall": {"name": call.name, "args": call.args}, "thoughtSignature": "c2lnbmVk"}
        for call in reply
    ]


def _gemini(parts, last):
    candidate = {"content": {"role": "model", "parts": parts}}
    if not last:
        return {"candidates": [candidate]}
    usage = {"promptTokenCount": 7, "candidatesTokenCount": 3, "totalTokenCount": 10}
    return {"candidates": [candidate | {"finishReason": "STOP"}], "usageMetadata": usage}


def _gemini_chunks(reply):
    if not isinstance(reply, str):
        return [_gemini(_gemini_parts(reply), last=True)]
    first, second = _halves(reply)
    return [_gemini([{"text": first}], last=False), _gemini([{"text": second}], last=True)]


_USAGE = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}


def _openai_calls(reply):
    return [
        {
            "id": f"call_{id(call)}",
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.args)},
        }
        for call in reply
    ]


def _finish(reply):
    return "stop" if isinstance(reply, str) else "tool_calls"


def _openai_completion(reply):
    message = {"content": reply} if isinstance(reply, str) else {"tool_calls": _openai_calls(reply)}
    choice = {"message": {"role": "assistant", **message}, "finish_reason": _finish(reply)}
    return {"object": "chat.completion", "choices": [{"index": 0, **choice}], "usage": _USAGE}


def _openai_chunks(reply):
    if isinstance(reply, str):
        deltas = [{"content": half} for half in _halves(reply)]
    else:
        deltas = []
        for index, call in enumerate(_openai_calls(reply)):
            first, second = _halves(call["function"]["arguments"])
            call["function"]["arguments"] = first
            deltas.append({"tool_calls": [{"index": index, **call}]})
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
    yield from ({"choices": [{"index": 0, "delta": delta}]} for delta in deltas)
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": _finish(reply)}]}
    yield {"choices": [], "usage": _USAGE}
