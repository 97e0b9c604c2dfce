import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apizoo.kinds.row_mending import mend_call
from support.data import HUBS, SHARED, judge_for, needs_shared, read_csv, recorded

pytestmark = needs_shared

USE = "https://tfhub.dev/google/universal-sentence-encoder/4"


@pytest.mark.parametrize(
    ("hub", "answer", "reason"),
    [
        ("torchhub", "from torch import hub\nhub.load('PyTorch/Vision:v0.10.0', 'resnet18').eval()", "exists"),
        ("torchhub", "torch.hub.load('szq0214/MEAL-V2', 'meal_v2', 'mealv2_resnest50')", "exists"),
        ("torchhub", "torch.hub.load('mit-han-lab/ProxylessNAS', 'proxyless_cpu')", "exists"),
        ("torchhub", "torch.hub.list('a/b')\ntorch.hub.load('pytorch/vision', 'resnet18')", "exists"),
        ("torchhub", "torch.hub.load('szq0214/MEAL-V2', 'meal_v2', 'mealv2_resnest51')", "unknown_resource"),
        ("torchhub", "torch.hub.load('pytorch/vision', 'resnet181')", "unknown_resource"),
        ("torchhub", "torch.hub.load('pytorch/vision', 'ResNet18')", "unknown_resource"),
        ("torchhub", "torch.hub.load('pytorch/vision', 'yolov5s')", "unknown_resource"),
        ("torchhub", "torch.hub.load('made/up', name)", "unknown_resource"),
        ("torchhub", "torch.hub.load('pytorch/vision', name)", "missing_argument"),
        ("torchhub", "torch.hub.load('pytorch/vision')", "missing_argument"),
        ("torchhub", "torch.hub.load('pytorch/vision', 'resnet18')\ntorch.hub.warm_up()", "unknown_function"),
        ("torchhub", "torchvision.models.resnet18()", "unknown_function"),
        ("torchhub", "m = torch.hub.load('pytorch/vision' 'resnet18',,)\nm.eval()", "syntax_error"),
        ("tensorflowhub", f"import tensorflow_hub as tfh\ntf.keras.Sequential([tfh.KerasLayer('{USE}/')])", "exists"),
        ("tensorflowhub", f"hub.load('{USE[:-1]}5')", "unknown_resource"),
        ("tensorflowhub", f"hub.load_model('{USE}')", "unknown_function"),
        ("tensorflowhub", "hub.load('<model_url>')", "missing_argument"),
        ("tensorflowhub", "hub.load('path/to/model')", "missing_argument"),
        ("tensorflowhub", "hub.KerasLayer(model_url)", "missing_argument"),
        ("huggingface", "transformers.pipeline('fill-mask', 'BERT-base-uncased@main')", "exists"),
        ("huggingface", "TFBertForMaskedLM.from_pretrained('bert-base-uncased')", "exists"),
        ("huggingface", "BertTokenizer.from_pretrained('bert-base-uncased')", "exists"),
        ("huggingface", "AutoTokenizer.from_pretrained('a/b')\nAutoModel.from_pretrained('gpt2')", "exists"),
        ("huggingface", "huggingface_hub.hf_hub_download(repo_id='gpt2', filename='x')", "exists"),
        ("huggingface", "pipeline = pipeline('summarization')\npipeline('a text')\njson.load(f)", "exists"),
        (
            "huggingface",
            "```sh\nmlagents-load-from-hf --repo-id=0xid/poca-SoccerTwos --local-dir ./x\n```",
            "unknown_resource",
        ),
        ("huggingface", '$ mlagents-load-from-hf --repo-id="0xid/poca-SoccerTwos" --local-dir=./downloads', "exists"),
        ("huggingface", "pip install --upgrade transformers", "no_call"),
        ("huggingface", "pipeline('fill-mask', model=AutoModel.from_hub('gpt2'))", "unknown_function"),
        ("huggingface", "BertForPoetry.from_pretrained('bert-base-uncased')", "unknown_function"),
        ("huggingface", "AutoTokenizer.from_pretrained('a/b')", "unknown_resource"),
        ("huggingface", "pipeline('summarization', model='a/b')", "unknown_resource"),
        ("huggingface", "AutoModel.from_pretrained('gpt2')\nAutoModel.from_pretrained('a/b')", "unknown_resource"),
        ("huggingface", "pipeline('summarization', model=model)", "missing_argument"),
    ],
)
def test_loaders_and_resources(hub, answer, reason):
    assert judge_for(f"apibench/{hub}").judge(answer).reason == reason


def test_only_a_repository_has_a_ref_to_drop():
    assert (
        judge_for("apibench/torchhub").judge("torch.hub.load('https://a.example/b', 'c')").invented
        == "https://a.example/b:c"
    )


def test_the_first_resource_decides_and_the_domain_serves():
    judge = judge_for("apibench/torchhub")
    task = judge.catalog.tasks[0]
    right, near, wrong = (
        task.accept[0],
        task.accept[0].replace("slow_r50", "x3d_s"),
        "torch.hub.load('pytorch/vision', 'vgg11')",
    )
    answers = (near, f"{wrong}\n{right}", f"{right}\n{wrong}", f"<<<domain>>>: {task.domain}\n<<<api_call>>>: {wrong}")
    assert [judge.judge(each, task).reason for each in answers] == ["equivalent", "wrong_api", "exact", "wrong_api"]


def test_a_field_that_was_read_before_is_read_again_under_other_bindings():
    judge = judge_for("apibench/torchhub")
    field = "<<<api_call>>>: hub.load('pytorch/vision', name)\n<<<code>>>: "
    endings = ("pass", "name = 'vgg11'", "name = 'vgg12'", "import tensorflow_hub as hub", "pass")
    expected = ["missing_argument", "exists", "unknown_resource", "unknown_function", "missing_argument"]
    assert [judge.judge(field + ending).reason for ending in endings] == expected


@pytest.mark.slow
@pytest.mark.parametrize("hub", HUBS)
@pytest.mark.parametrize("form", ["{}", "<<<api_call>>>: {}\n<<<api_provider>>>: x", "```python\n{}\n```"])
def test_every_reference_is_exact(hub, form):
    judge = judge_for(f"apibench/{hub}")
    assert {judge.judge(form.format(task.accept[0]), task).reason for task in judge.catalog.tasks} == {"exact"}


@pytest.mark.slow
@pytest.mark.parametrize("hub", HUBS)
def test_every_reference_with_its_function_renamed_is_hallucinated(hub):
    judge = judge_for(f"apibench/{hub}")
    renamed = [
        (re.sub(r"(?=\(| --)", "_fake", mend_call(task.accept[0]), count=1), task) for task in judge.catalog.tasks
    ]
    assert [answer for answer, task in renamed if judge.judge(answer, task).verdict != "hallucinated"] == []


@pytest.mark.slow
@pytest.mark.parametrize("hub", HUBS)
def test_every_reference_with_its_id_faked_is_hallucinated(hub):
    judge = judge_for(f"apibench/{hub}")
    faked = []
    for task in judge.catalog.tasks:
        call = mend_call(task.accept[0])
        call_with_ids = re.sub(
            r"""(['"])([^'"@:]*(?:://[^'"]*?)?)((?:[@:]|/resolve/)[^'"]*)?\1""", r"\1\2-fake\3\1", call
        )
        if call_with_ids != call and judge.judge(call).reason == "exists":  # some references name no id
            faked.append((call_with_ids, task))
    assert len(faked) > 0.98 * len(judge.catalog.tasks)
    assert [answer for answer, task in faked if judge.judge(answer, task).verdict != "hallucinated"] == []


@pytest.mark.slow
@given(st.data())
def test_one_changed_character_of_an_id_is_a_hallucination(data):
    judge = judge_for(f"apibench/{data.draw(st.sampled_from(HUBS))}")
    api = data.draw(st.sampled_from([a for a in judge.catalog.apis if a.resource and f"'{a.resource[-1]}'" in a.call]))
    name = api.resource[-1]
    position = data.draw(st.integers(0, len(name) - 1))
    changed = (
        name[:position] + data.draw(st.sampled_from([c for c in "qzj" if c != name[position]])) + name[position + 1 :]
    )
    assert judge.judge(api.call.replace(f"'{name}'", f"'{changed}'")).verdict == "hallucinated"


def test_agreement_with_the_model_labelled_answers():
    def pairs(name):
        rows = read_csv(SHARED / f"expected/{name}.csv")
        return [(judge_for(f"apibench/{row['hub']}").judge(*recorded(row)).verdict, row["verdict"]) for row in rows]

    drawn = pairs("labels")
    assert sum(ours == label for ours, label in drawn) >= 0.98 * len(drawn)
    flags = [(ours == "hallucinated", label == "hallucinated") for ours, label in drawn + pairs("labels_suspect")]
    both = flags.count((True, True))
    assert both >= 0.95 * sum(ours for ours, _ in flags)
    assert both >= 0.95 * sum(label for _, label in flags)
