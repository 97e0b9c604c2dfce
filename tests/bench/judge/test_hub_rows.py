"""The hub judge on model-written rows of models that do not exist, so that it needs nobody's data."""

import pytest

from apizoo import Task, load_catalog
from bench import Judge
from support.data import FIXTURES, HUBS, judge_for, read_lines, write_lines

HERON = "torch.hub.load('marshlab/birds', 'heron18')"
EGRET = "torch.hub.load('marshlab/birds', 'egret_small')"
CRIER = "torch.hub.load('TownHall/Voices', 'crier')"
PEBBLE = "https://tfhub.dev/marshlab/sentence-pebble/2"
DIGEST = "pipeline('summarization', model='MarshLab/Digest-Small')"
TUG = "fetch-agent --repo-id='quaytech/tug-pilot' --local-dir='./agents'"


def rows_file(hub):
    return FIXTURES / f"hubs/{hub}.jsonl"


def judged(hub, answer, task=None):
    return judge_for(rows_file(hub)).judge(answer, task)


def task_for(call, domain=""):
    return Task("1", "", (call,), domain=domain)


@pytest.mark.parametrize("hub", HUBS)
def test_rows_get_the_rules_of_the_hub_that_they_call(hub):
    catalog = load_catalog(rows_file(hub))
    library = {"torchhub": "Torch Hub", "huggingface": "Hugging Face", "tensorflowhub": "TensorFlow Hub"}[hub]
    assert catalog.kind == "hub"
    assert catalog.closed is True
    assert library in catalog.library


@pytest.mark.parametrize(
    ("hub", "answer", "reason"),
    [
        ("torchhub", "from torch import hub\nhub.load('marshlab/birds', 'heron18').eval()", "exists"),
        ("torchhub", "from torch.hub import load as get\nget(model='heron18', repo_or_dir='marshlab/birds')", "exists"),
        ("torchhub", "hub.load('marshlab/birds', 'heron18')", "exists"),
        ("torchhub", "torch.hub.load(**{'repo_or_dir': 'marshlab/birds', 'model': 'heron18'})", "exists"),
        ("torchhub", "depth = 18\ntorch.hub.load('marshlab' + '/birds', f'heron{depth}')", "exists"),
        ("torchhub", "torch.hub.load('fernworks/moss', 'moss_family', 'moss_tiny')", "exists"),
        ("torchhub", "torch.hub.load('fernworks/moss', 'moss_family', 'moss_huge')", "unknown_resource"),
        ("torchhub", "torch.hub.fetch('marshlab/birds', 'heron18')", "unknown_function"),
        ("torchhub", "torchvision.models.heron18()", "unknown_function"),
        ("torchhub", "m = torch.hub.load('marshlab/birds' 'heron18',,)\nm.eval()", "syntax_error"),
        ("tensorflowhub", f"hub.KerasLayer('{PEBBLE}', trainable=True)", "exists"),
        ("tensorflowhub", f"hub.Module(spec='{PEBBLE}')", "exists"),
        ("tensorflowhub", f"import tensorflow_hub as tfh\ntf.keras.Sequential([tfh.KerasLayer('{PEBBLE}')])", "exists"),
        ("tensorflowhub", f"hub.load_model('{PEBBLE}')", "unknown_function"),
        ("huggingface", "transformers.pipeline('fill-mask', 'pebble-base')", "exists"),
        ("huggingface", "AutoModel.from_pretrained('MarshLab/Digest-Small')", "exists"),
        ("huggingface", "snapshot_download(repo_id='pebble-base')", "exists"),
        ("huggingface", "SentenceTransformer('pebble-base')", "exists"),
        ("huggingface", "huggingface_hub.hf_hub_download(repo_id='pebble-base', filename='x')", "exists"),
        ("huggingface", "pipeline_v2('fill-mask', model='pebble-base')", "unknown_function"),
        ("huggingface", "pipeline('fill-mask', model=AutoModel.from_hub('pebble-base'))", "unknown_function"),
    ],
)
def test_real_loaders_are_interchangeable_and_others_are_invented(hub, answer, reason):
    assert judged(hub, answer).reason == reason


@pytest.mark.parametrize(
    ("hub", "answer", "reason"),
    [
        ("torchhub", "torch.hub.load('MarshLab/Birds', 'heron18')", "exists"),
        ("torchhub", "torch.hub.load('marshlab/birds:v0.3.0', 'heron18')", "exists"),
        ("torchhub", "torch.hub.load('townhall/voices/', 'crier')", "exists"),
        ("torchhub", "torch.hub.load('marshlab/birds', 'Heron18')", "unknown_resource"),
        ("torchhub", "torch.hub.load('marshlab/birds', 'heron181')", "unknown_resource"),
        ("torchhub", "torch.hub.load('marshlab/birds', 'heron')", "unknown_resource"),
        ("torchhub", "torch.hub.load('marshlab/birds', 'crier')", "unknown_resource"),
        ("tensorflowhub", f"hub.load('{PEBBLE}/')", "exists"),
        ("tensorflowhub", f"hub.load('{PEBBLE}?tf-hub-format=compressed')", "exists"),
        ("tensorflowhub", f"hub.load('{PEBBLE[:-1]}3')", "unknown_resource"),
        ("tensorflowhub", f"hub.load('{PEBBLE[:-2]}')", "unknown_resource"),
        ("tensorflowhub", f"hub.load('{PEBBLE.replace('pebble', 'Pebble')}')", "unknown_resource"),
        ("huggingface", "AutoModel.from_pretrained('marshlab/digest-small@main')", "exists"),
        ("huggingface", "AutoModel.from_pretrained('hf_hub:marshlab/heron-vit')", "exists"),
        ("huggingface", "AutoModel.from_pretrained('https://huggingface.co/marshlab/heron-vit/tree/main')", "exists"),
        ("huggingface", "AutoModel.from_pretrained('heron-vit')", "unknown_resource"),
    ],
)
def test_names_match_whole_once_normalised_as_their_hub_does(hub, answer, reason):
    assert judged(hub, answer).reason == reason


def test_an_invented_resource_is_named_with_the_nearest_real_one():
    judgement = judged("torchhub", "torch.hub.load('marshlab/birds', 'heron19')")
    assert (judgement.invented, judgement.suggestions[0]) == ("marshlab/birds:heron19", "marshlab/birds:heron18")


@pytest.mark.parametrize(
    ("hub", "answer", "reason"),
    [
        ("torchhub", "torch.hub.load('marshlab/birds', name)", "missing_argument"),
        ("torchhub", "torch.hub.load('marshlab/birds')", "missing_argument"),
        ("torchhub", "torch.hub.load('<repo>', 'model_name')", "missing_argument"),
        ("torchhub", "torch.hub.load('made/up', name)", "unknown_resource"),
        ("tensorflowhub", "hub.load('<model_url>')", "missing_argument"),
        ("tensorflowhub", "hub.load('path/to/model')", "missing_argument"),
        ("tensorflowhub", "hub.KerasLayer(model_url)", "missing_argument"),
        ("huggingface", "AutoModel.from_pretrained('your-model-id')", "missing_argument"),
        ("huggingface", "pipeline('summarization', model=model)", "missing_argument"),
    ],
)
def test_a_placeholder_invents_nothing(hub, answer, reason):
    assert judged(hub, answer).reason == reason


@pytest.mark.parametrize(
    ("hub", "answer", "reason"),
    [
        ("torchhub", f"torch.hub.list('a/b')\nmodel = {HERON}\nprint(model.eval())", "exists"),
        ("torchhub", f"{HERON}\ntorch.hub.warm_up()", "unknown_function"),
        ("torchhub", "print('I do not know')", "no_call"),
        ("huggingface", "AutoTokenizer.from_pretrained('a/b')\nAutoModel.from_pretrained('pebble-base')", "exists"),
        ("huggingface", f"pipeline = {DIGEST}\npipeline('a text')\njson.load(f)", "exists"),
        ("huggingface", "BertTokenizer.from_pretrained('pebble-base')", "exists"),
        ("huggingface", "AutoTokenizer.from_pretrained('a/b')", "unknown_resource"),
    ],
)
def test_a_helper_counts_only_where_it_stands_alone(hub, answer, reason):
    assert judged(hub, answer).reason == reason


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("TFBertForMaskedLM.from_pretrained('pebble-base')", "exists"),
        ("EarModel.from_pretrained('pebble-base')", "exists"),  # a row calls this class
        ("EarDecoder.from_pretrained('pebble-base')", "exists"),  # and an example this one
        ("BertForPoetry.from_pretrained('pebble-base')", "unknown_function"),
        (f"{DIGEST}\nBertForPoetry.from_pretrained('pebble-base')", "unknown_function"),
    ],
)
def test_a_made_up_class_is_invented_even_with_a_real_model(answer, reason):
    assert judged("huggingface", answer).reason == reason


@pytest.mark.parametrize(
    ("hub", "answer", "api"),
    [
        ("torchhub", "torch.hub.load('marshlab/birds', 'heron34')", "marshlab/birds:heron18"),
        ("torchhub", "torch.hub.load('marshlab/birds', 'reedmask')", "marshlab/birds:reedmask"),  # has its own entry
        ("tensorflowhub", "hub.load('https://tfhub.dev/marshlab/pebble-prepare/1')", PEBBLE),
        ("huggingface", "AutoModel.from_pretrained('marshlab/pebble-large')", "pebble-base"),
        ("huggingface", "AutoModel.from_pretrained('marshlab/digest-long')", "MarshLab/Digest-Small"),
        ("huggingface", "AutoModel.from_pretrained('quaytech/logbook-brief-v2')", "quaytech/logbook-brief"),
    ],
)
def test_what_an_entrys_documentation_loads_matches_that_entry(hub, answer, api):
    judgement = judged(hub, answer)
    assert (judgement.reason, judgement.api) == ("exists", api)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("pipeline('translation_en_to_is')", "exists"),
        ("pipeline(task='translation_en_to_is')", "exists"),
        ("pipeline('translation_en_to_is', model='a/b')", "unknown_resource"),
    ],
)
def test_an_entry_with_no_resource_matches_only_a_call_with_none(answer, reason):
    assert judged("huggingface", answer).reason == reason


@pytest.mark.parametrize(
    ("answer", "domain", "reason"),
    [
        (HERON, "Classification", "exact"),
        (EGRET, "Classification", "equivalent"),
        (EGRET, "", "wrong_api"),
        (CRIER, "Classification", "wrong_api"),
        (CRIER, "text to speech", "equivalent"),
        (f"<<<domain>>>: Classification\n<<<api_call>>>: {CRIER}", "Classification", "wrong_api"),
        (f"<<<domain>>>: Text-To-Speech\n<<<api_call>>>: {EGRET}", "Classification", "equivalent"),
        ("torch.hub.load('quaytech/spotter', 'spotter_s')", "Classification", "equivalent"),
        ("torch.hub.load('quaytech/spotter', 'spotter_s')", "Object Detection", "equivalent"),
    ],
)
def test_any_api_of_the_tasks_domain_serves(answer, domain, reason):
    assert judged("torchhub", answer, task_for(HERON, domain)).reason == reason


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (f"{HERON}\n{CRIER}", "exact"),
        (f"{CRIER}\n{HERON}", "wrong_api"),
        (f"{EGRET}\n{HERON}", "equivalent"),
        (f"{HERON}\ntorch.hub.load('marshlab/birds', 'stork')", "unknown_resource"),
    ],
)
def test_the_first_resource_decides_unless_one_is_invented(answer, reason):
    assert judged("torchhub", answer, task_for(HERON, "Classification")).reason == reason


def test_a_field_that_was_read_before_is_read_again_under_other_bindings():
    field = "<<<api_call>>>: hub.load('marshlab/birds', name)\n<<<code>>>: "
    endings = ("pass", "name = 'heron18'", "name = 'heron19'", "import tensorflow_hub as hub", "pass")
    expected = ["missing_argument", "exists", "unknown_resource", "unknown_function", "missing_argument"]
    assert [judged("torchhub", field + ending).reason for ending in endings] == expected


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (TUG, "exists"),
        ('$ fetch-agent --repo-id="quaytech/tug-pilot" --local-dir=./agents', "exists"),
        (f"Run this:\n```sh\n{TUG}\n```", "exists"),
        (TUG.replace("tug-pilot", "barge-pilot"), "unknown_resource"),
        (TUG.replace("./agents", "./other"), "unknown_resource"),
        (TUG.replace("fetch-agent", "grab-agent"), "unknown_function"),
        ("pip install --upgrade transformers", "no_call"),
    ],
)
def test_a_shell_command_matches_word_for_word(answer, reason):
    assert judged("huggingface", answer).reason == reason


@pytest.mark.parametrize(
    ("hub", "row", "answer"),
    [
        ("torchhub", 5, "torch.hub.load('quaytech/spotter', 'spotter_s')"),  # a stray full stop
        ("torchhub", 7, "torch.hub.load('quaytech/tides', 'ebb_r20')"),  # a positional after a keyword
        ("tensorflowhub", 6, "hub.load('https://tfhub.dev/quaytech/foghorn/1')"),  # a lost quote
        ("huggingface", 3, "AutoModel.from_pretrained('quaytech/logbook-brief')"),  # an unquoted id
    ],
)
def test_a_damaged_row_is_repaired_and_noted(hub, row, answer):
    notes = {(note.action, note.row) for note in load_catalog(rows_file(hub)).notes}
    assert ("repaired", str(row)) in notes
    assert judged(hub, answer).reason == "exists"


def test_an_answer_gets_no_repair_unless_it_repeats_its_reference():
    broken = "torch.hub.load(repo_or_dir='quaytech/tides', 'ebb_r20')"
    assert judged("torchhub", broken, task_for(HERON)).reason == "syntax_error"
    assert judged("torchhub", broken, task_for(broken)).reason == "exact"


@pytest.mark.parametrize("hub", HUBS)
@pytest.mark.parametrize("form", ["{}", "<<<api_call>>>: {}\n<<<api_provider>>>: x", "```python\n{}\n```"])
def test_every_row_is_exact_for_the_task_made_from_it(hub, form, tmp_path):
    rows = read_lines(rows_file(hub))
    questions = [{"code": f"###Instruction: {row['description']}\n###Output: x", "api_data": row} for row in rows]
    judge = Judge(load_catalog(rows_file(hub), write_lines(tmp_path / "eval.json", questions)))
    tasks = judge.catalog.tasks
    assert [(task.question, task.domain) for task in tasks] == [(row["description"], row["domain"]) for row in rows]
    assert {judge.judge(form.format(task.accept[0]), task).reason for task in tasks} == {"exact"}
