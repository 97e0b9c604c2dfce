"""An OpenAI-compatible server on loopback, whose replies a test decides."""

import json
import math
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


HANG_UP = object()


def completion(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    return Raw(
        200, {"object": "chat.completion", "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}
    )


def calling(name, arguments, call_fields=None, **message):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "call_1", "type": "function", "function": function, **(call_fields or {})}
    return completion(None, "tool_calls", tool_calls=[call], **message)


def first_tokens(probabilities):
    """A one-token reply with its likeliest tokens."""
    reply = completion(max(probabilities, key=probabilities.get), "length")
    likeliest = [{"token": token, "logprob": math.log(chance)} for token, chance in probabilities.items()]
    reply.body["choices"][0]["logprobs"] = {"content": [likeliest[0] | {"top_logprobs": likeliest}]}
    return reply


def doubting(doubt):
    return first_tokens({"Yes": 1 - doubt, "No": doubt})


def part_to_check(body):
    return body["messages"][-1]["content"].partition("Part to check:\n")[2].rpartition("\n\n")[0]


def error(status, message, **headers):
    return Raw(status, {"error": {"message": message, "code": status}}, headers)


def question_of(body):
    first = next(m["content"] for m in reversed(body["messages"]) if "Task: " in m["content"])
    return first.partition("Task: ")[2].partition("\n")[0]


class _Listener(ThreadingHTTPServer):
    request_queue_size = 512
    daemon_threads = True

    def handle_error(self, request, client_address):
        """Clients that were killed leave broken pipes behind."""


class Server:
    """`respond` gets a request's body, and gives a text, a `Raw` or HANG_UP."""

    def __init__(self, respond):
        self.respond = respond
        self.requests = []
        self.paths = []
        self.headers = None  # of the last request
        self.in_flight = self.most_in_flight = 0
        lock, outer = threading.Lock(), self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

            def do_GET(self):
                self._answer(self.path)

            def _answer(self, body):
                with lock:
                    outer.requests.append(body)
                    outer.paths.append(self.path)
                    outer.headers = self.headers
                    outer.in_flight += 1
                    outer.most_in_flight = max(outer.most_in_flight, outer.in_flight)
                reply = outer.respond(body)
                with lock:
                    outer.in_flight -= 1
                if reply is HANG_UP:
                    self.close_connection = True
                    return
                reply = reply if isinstance(reply, Raw) else completion(reply)
                content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                self.send_response(reply.status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(content),
                    **reply.headers,
                }.items():
                    self.send_header(name.replace("_", "-"), str(value))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *_):
                pass

        self._listener = _Listener(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._listener.server_port}/v1"
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._listener.shutdown()
        self._listener.server_close()
