import pytest

from apizoo.reading.cut_off import ran_out


@pytest.mark.parametrize(
    "response",
    [
        None,
        " \n",
        "<think>Perhaps os.mkdirs('x')",
        "<think>Perhaps os.mkdirs('x').</think>\n",
        "<|channel|>analysis<|message|>Perhaps os.mkdirs('x')",
        "Okay, maybe os.make_dirs('x')? It is",
        "We need to make a folder:\n```python\nos.make_dirs('x')\n```\nBut",
        "The user wants a folder, so os.make_dirs('x') or",
        "Thinking Process:\n1. os.make_dirs('x')",
        "A folder is made by os.make_dirs('x'). But wait, is that",
    ],
)
def test_a_reply_cut_in_its_reasoning_ran_out(response):
    assert ran_out(response, (), "length")
    assert not ran_out(response, (), "stop")
    assert not ran_out(response, (), None)


@pytest.mark.parametrize(
    "response",
    [
        "os.makedirs('x', exist_ok=",
        "Okay, here is the code:\n```python\nos.makedirs(",
        "To make a folder, call os.makedirs('x'). It also",
        "```python\nprint('Wait. Wait, more')\nos.makedirs(",
        "thought.save(",
        "process.start()\nwait.until(",
        "Okay, a folder.</think>Okay, use os.makedirs(",
    ],
)
def test_an_answer_that_had_begun_did_not(response):
    assert not ran_out(response, (), "length")


def test_reasoning_in_its_own_field_or_a_native_call_shows_that_the_answer_began():
    assert not ran_out("Okay, use os.makedirs(", (), "length", "Hm.")
    assert not ran_out(None, [{"name": "f", "arguments": '{"a'}], "length")
