import json
import random
import re
import string

import pytest

from apizoo.io.secrets import masked, redacted, restored

CHANCE = random.Random(0)


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(CHANCE.choices(alphabet, k=length))


HEX = made_up(32, "0123456789abcdef")
ISSUED = [
    "sk-proj-" + made_up(60),
    "sk-ant-api03-" + made_up(80),
    "sk-" + HEX,
    "hf_" + made_up(34, string.ascii_letters),
    "ghp_" + made_up(36),
    "github_pat_" + made_up(22) + "_" + made_up(59),
    "AKIA" + made_up(16, string.ascii_uppercase),
    "AIza" + made_up(35),
    "xoxb-" + made_up(12, string.digits) + "-" + made_up(24),
    "sk_live_" + made_up(24),
    "eyJ" + ".".join(made_up(30) for _ in range(3)),
]


@pytest.mark.parametrize("key", ISSUED, ids=lambda key: key[:4])
@pytest.mark.parametrize("around", ["{}", "my key is {}.", 'f(a="{}")', "line\\n{}", "https://a.example/{}/b"])
def test_an_issued_key_is_hidden_wherever_it_stands(key, around):
    text = around.format(key)
    hidden = masked(text)
    assert key[-12:] not in hidden
    assert len(hidden) == len(text)
    assert masked(hidden) == hidden
    assert restored(hidden, {"question": key}) == text
    assert redacted(text) == around.format("[key]")


@pytest.mark.parametrize(
    "record",
    [
        {"x-api-key": HEX},
        {"arguments": json.dumps({"azure_ad_token": HEX})},
        f"Client(api_key='{HEX}')",
        f"export SERVICE_SECRET={HEX}",
        f"curl -H 'Authorization: Bearer {HEX}'",
        f"https://a.example/b?key={HEX}&c=1",
        f"postgres://me:{HEX}@host/db",
        {"password": HEX[:10]},
        f"-----BEGIN RSA PRIVATE KEY-----\n{HEX * 2}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_key_is_known_by_its_place(record):
    assert HEX[:10] not in json.dumps(masked(record))


def test_a_key_is_hidden_in_the_whole_record_even_where_it_was_cut():
    hidden = masked({"arguments": {"api_key": HEX}, "explanation": f"'{HEX[:14]}…' is too long"})
    assert hidden["explanation"] == f"'{hidden['arguments']['api_key'][:14]}…' is too long"


def test_the_environments_keys_are_hidden_and_its_fillers_are_not(monkeypatch):
    monkeypatch.setenv("ANY_SERVICE_TOKEN", "plain-words-that-are-a-key")
    monkeypatch.setenv("BENCH_API_KEY", "ollama")
    monkeypatch.setenv("MODEL_KEY", "small-model-2026-01")
    assert masked("import ollama, small-model-2026-01") == "import ollama, small-model-2026-01"
    assert "words" not in masked("it is plain-words-that-are-a-key")


@pytest.mark.parametrize(
    "record",
    [
        {"id": "call_" + made_up(24), "tool_use_id": "toolu_01" + made_up(22), "sha": HEX, "key": HEX},
        {"next_page_token": made_up(40), "idempotency_key": HEX, "thought_signature": made_up(400)},
        {"token": "0x" + HEX, "password": "<password>", "api_key": "YOUR_API_KEY_GOES_HERE"},
        "123e4567-e89b-12d3-a456-426614174000",
        "hf_hub_download_with_a_long_name(); sk-learn-is-no-key-at-all; task-" + made_up(30),
        "token=Wav2Vec2CTCTokenizer.from_pretrained('facebook/wav2vec2-base-960h')",
        "git+ssh://git@github.com/a/b",
    ],
)
def test_ids_hashes_and_code_are_left_alone(record):
    assert masked(record) is record


def test_a_stand_in_fits_its_keys_pattern_and_keys_stay_apart():
    hidden = [masked({"api_key": made_up(32, "0123456789abcdef")})["api_key"] for _ in range(200)]
    assert all(re.fullmatch("[0-9a-f]{32}", each) for each in hidden)
    assert len(set(hidden)) == 200
