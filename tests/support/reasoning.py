"""A served model that reasons before it answers, and keeps to each request's limit. A word is a token."""

from support.server import completion

STYLES = ("field", "tags", "hidden", "unmarked")
_ANSWER_TOKENS = 5


def reasoner(answer, style="field", length=lambda body: 4000):
    """`answer` and `length` get a request's body. If `unmarked`, the server's template opens the reasoning."""

    def respond(body):
        needed = length(body)
        is_cut = body.get("max_tokens", 10**6) < needed + _ANSWER_TOKENS
        count = min(needed, body.get("max_tokens", needed))
        words = ["Okay,", "os.make_dirs('x')", *["perhaps"] * needed][:count]
        thought, said = " ".join(words), None if is_cut else answer(body)
        if style in ("tags", "unmarked"):
            said = ("<think>" if style == "tags" else "") + thought + ("" if is_cut else f"</think>{said}")
        fields = {"reasoning_content": thought} if style == "field" else {}
        reply = completion(said, "length" if is_cut else "stop", **fields)
        reply.body["usage"] |= {
            "completion_tokens": count if is_cut else count + _ANSWER_TOKENS,
            "completion_tokens_details": {"reasoning_tokens": count},
        }
        if body.get("logprobs") and style != "hidden":
            first = {"token": "<think>" if style == "tags" else "Okay", "logprob": 0}
            likeliest = [first, {"token": "No", "logprob": -20}]
            reply.body["choices"][0]["logprobs"] = {"content": [first | {"top_logprobs": likeliest}]}
        return reply

    return respond
