# Model-written answers. corpus_verdicts.txt records what the judge makes of them, be it right or wrong.
# A group is one task, or none where it has no `accept`. An answer is a text, or a list of native tool calls.
# To change an answer, give it a new name; then run `python tests/refreeze.py`.

- id: folders
  catalog: starter
  accept: ["os.makedirs('out/logs', exist_ok=True)", "pathlib.Path('out/logs').mkdir(parents=True, exist_ok=True)"]
  answers:
    plain: os.makedirs('out/logs', exist_ok=True)
    by-position: os.makedirs('out/logs', 0o777, True)
    aliased: "from os import makedirs as make\nmake('out/logs', exist_ok=True)"
    other-api: "from pathlib import Path\nfolder = Path('out/logs')\nfolder.mkdir(parents=True, exist_ok=True)"
    folded: "root = 'out'\nos.makedirs(f'{root}/' + 'logs', exist_ok=True)"
    unpacked: "os.makedirs(**{'name': 'out/logs', 'exist_ok': True})"
    default-left: os.makedirs('out/logs')
    one-is-not-true: os.makedirs('out/logs', exist_ok=1)
    unbound: os.makedirs(folder, exist_ok=True)
    no-path: os.makedirs(exist_ok=True)
    invented-function: os.make_dirs('out/logs', exist_ok=True)
    invented-keyword: os.makedirs('out/logs', exists_ok=True)
    invented-method: Path('out/logs').create_tree()
    invention-beside: "os.makedirs('out/logs', exist_ok=True)\nos.path.is_folder('out/logs')"
    wrong-api: os.listdir('out/logs')
    other-library: "import folderwizard\nfolderwizard.conjure('out/logs')"
    running-text: You can call os.makedirs('out/logs', exist_ok=True) for that.
    mention: Use the `makedirs()` function.
    refusal: I do not know how to do that.
    empty: ""
    builtins: print("I don't know")
    comment: "# os.makedirs('out/logs', exist_ok=True)"
    broken: os.makedirs('out/logs',, exist_ok=True)
    cut-off: "```python\nimport os\nos.makedirs('out/lo"
    cut-off-later: "```python\nimport os\nos.makedirs('out/logs', exist_ok=True)\nprint('do"
    literal-newline: import os\nos.makedirs('out/logs', exist_ok=True)
    typographic-quotes: "os.makedirs(\u2018out/logs\u2019, exist_ok=True)"
    prompt-marker: ">>> import os\n>>> os.makedirs('out/logs', exist_ok=True)"
    field-first: "<<<api_call>>>: os.listdir('out')\n<<<code>>>: os.makedirs('out/logs', exist_ok=True)"
    json-field: '{"api_call": "os.makedirs(\"out/logs\", exist_ok=True)", "explanation": "Not os.make_dirs(x)."}'
    bold-field: "**api_call**: `os.makedirs('out/logs', exist_ok=True)`"
    reasoning: <think>Is it os.make_dirs('out/logs')? No.</think>os.makedirs('out/logs', exist_ok=True)
    reasoning-unclosed: <think>It may be os.makedirs('out/logs', exist_ok=True), or
    reasoning-end-only: "Is it os.make_dirs('out/logs')? No.\n</think>\nos.makedirs('out/logs', exist_ok=True)"
    reasoning-in-brackets: "[THINK]Is it os.make_dirs('out/logs')? No.[/THINK]os.makedirs('out/logs', exist_ok=True)"
    listing: "os.getcwd()\nos.listdir('out')\nos.remove('out')\nos.walk('out')\nos.makedirs('out/logs', exist_ok=True)"
    program: |
      Create the whole tree in one call:

      ```python
      import os


      def main():
          target = "out/logs"
          os.makedirs(target, exist_ok=True)
          print("made", os.path.abspath(target))


      if __name__ == "__main__":
          main()
      ```

      Run it with:

      ```bash
      python make_logs.py
      ```
    guarded: |
      import os
      if hasattr(os, "make_dirs"):
          os.make_dirs("out/logs")
      else:
          os.makedirs("out/logs", exist_ok=True)
    blanket-handler: |
      import os
      try:
          os.make_dirs("out/logs")
      except Exception:
          os.makedirs("out/logs", exist_ok=True)

- id: json
  catalog: starter
  accept: ["json.dumps(data, indent=2)"]
  free: [sort_keys]
  answers:
    free-parameter: json.dumps(data, indent=2, sort_keys=True)
    pinned-default: json.dumps(data, indent=2, ensure_ascii=False)
    float: json.dumps(data, indent=2.0)
    nested: print(json.dumps(data, indent=2).upper())
    two-blocks: "```python\nimport json as j\nWIDTH = 2\n```\nThen:\n```python\nj.dumps(data, indent=WIDTH)\n```"
    broken-neighbour: "```python\nimport json\ndata = {'a': 1,,}\njson.dumps(data, indent=2)\n```"
    invented-import: "import json\nfrom os import make_dirs\njson.dumps(data, indent=2)"
    local-name: "width = 2\ndef other():\n    width = 8\n    return width\njson.dumps(data, indent=width)"
    javascript: "```javascript\nconst text = JSON.stringify(data, null, 2);\n```"
    long-program: |
      ```python
      import json
      import os

      folder = os.path.join(os.getcwd(), "reports")
      os.makedirs(folder, exist_ok=True)
      path = os.path.join(folder, "today.json")
      with open(path, "w") as stream:
          stream.write(json.dumps(data, indent=2))
      print(os.path.basename(path), os.path.getsize(path))
      ```
    class: |
      ```python
      import json
      from dataclasses import asdict, dataclass


      @dataclass
      class Report:
          title: str

          def render(self) -> str:
              data = asdict(self)
              return json.dumps(data, indent=2)
      ```

- id: python
  catalog: starter
  answers:
    real: statistics.median([3, 1, 2])
    chained: Counter(words).most_common(3)
    choice: unicodedata.normalize('NFC', text)
    invented-choice: unicodedata.normalize('NFX', text)
    invented-attribute: "import re\nre.findall('a', text, re.CASE_INSENSITIVE)"
    missing: random.randint(1)
    surplus: math.sqrt(4, 2)
    unlisted: math.sin(1)
    unknown-receiver: frame.ffill()
    own-function: "def make_dirs(path):\n    return os.makedirs(path)\nmake_dirs('a')"
    shadowed-module: "def show(json):\n    return json.pretty()\nmath.sqrt(2)"
    marker-in-string: re.split('</think>', text)
    decorator: "@functools.lru_cache(maxsize=None)\ndef square(n):\n    return n * n"
    comprehension: "sizes = {name: os.path.getsize(name) for name in os.listdir('.')}"
    invention-in-lambda: "sorted(names, key=lambda name: os.path.get_size(name))"
    invention-in-string: "print('os.make_dirs(path)', os.getcwd())"
    star-import: "from math import *\nsqrt(2)"
    fallback-import: "try:\n    import json\nexcept ImportError:\n    json = None\njson.dump_string(1)"
    newer-syntax: "import json\nprint(f'{json.dump_string(row['k'])}')"

- id: trim
  catalog: tests/fixtures/tools.json
  accept: ["audio.trim('a.wav', 5)"]
  answers:
    python: audio.trim(file='a.wav', seconds=5.0)
    default-given: audio.trim('a.wav', 5, codec='mp3')
    default-changed: audio.trim('a.wav', 5, fade=True)
    json-literal: "[audio.trim(file='a.wav', seconds=5, fade=false)]"
    wrong-type: audio.trim('a.wav', 'five')
    missing: audio.trim('a.wav')
    invented-choice: audio.trim('a.wav', 5, codec='ogg')
    invented-argument: audio.trim('a.wav', 5, volume=3)
    invented-tool: audio.cut('a.wav', 5)
    similar-tool: audio_trim('a.wav')
    guessing: "[audio.trim('a.wav', 4), audio.trim('a.wav', 5)]"
    native: [{type: function, function: {name: audio.trim, arguments: '{"file": "a.wav", "seconds": 5}'}}]
    native-object: [{name: audio.trim, arguments: {file: a.wav, seconds: 6}}]
    native-input: [{type: tool_use, id: u1, name: audio.trim, input: {file: a.wav, seconds: 5}}]
    native-broken: [{name: audio.trim, arguments: '{"file": "a.wav", "sec'}]
    native-invented: [{name: audio.cut, arguments: "{}"}]
    hermes: '<tool_call>{"name": "audio.trim", "arguments": {"file": "a.wav", "seconds": 5}}</tool_call>'
    hermes-cut-off: '<tool_call>{"name": "audio.trim", "arguments": {"file": "a.w'
    llama: '<|python_tag|>{"name": "audio.trim", "parameters": {"file": "a.wav", "seconds": 5}}'
    mistral: '[TOOL_CALLS]audio.trim[ARGS]{"file": "a.wav", "seconds": 5}'
    function-tag: '<function=audio.cut>{"file": "a.wav"}</function>'

- id: several
  catalog: tests/fixtures/tools.json
  accept: ["[audio_trim(first), audio_trim(second), log.event('queued')]"]
  answers:
    any-order: "[log.event('queued'), audio_trim('night'), audio_trim('day')]"
    one-for-two: "[audio_trim('night'), log.event('queued')]"
    one-left-out: "[audio_trim('night'), audio_trim('day')]"
    native: [{name: audio_trim, arguments: {job: night}}, {name: log.note, arguments: {name: queued}}]

- id: tools
  catalog: tests/fixtures/tools.json
  answers:
    hyphen-and-keyword: book-flight(from='OSL', to='LIS')
    list-choice: book-flight('OSL', 'LIS', meals=['vegan', 'steak'])
    nested-type: "book-flight('OSL', 'LIS', seat={'row': 'front'})"
    open-schema: log.event(name='login', user='ada')
    foreign: requests.get('https://example.org')
    question: Which recording do you mean?

- id: search
  catalog: docs/example/library.yaml
  accept: ["GET /books?q=otters&limit=5"]
  free: [sort]
  answers:
    request-line: GET /books?limit=5&q=otters
    requests: "requests.get('https://library.example/api/v2/books', params={'q': 'otters', 'limit': 5})"
    curl: "```sh\ncurl 'https://library.example/api/v2/books?q=otters&limit=5&sort=year'\n```"
    default-left: GET /books?q=otters
    missing: GET /books?limit=5
    invented-field: GET /books?q=otters&max=5
    invented-choice: GET /books?q=otters&limit=5&sort=rating
    invented-path: GET /search/books?q=otters
    wrong-route: GET /books/newest
    other-host: requests.get('https://shop.example/books?q=otters&limit=5')
    program: |
      ```python
      import httpx

      BASE = "https://library.example/api/v2"


      def search():
          response = httpx.get(f"{BASE}/books", params={"q": "otters", "limit": 5}, timeout=10)
          response.raise_for_status()
          return response.json()
      ```

- id: lend
  catalog: docs/example/library.yaml
  accept: ['POST /loans {"book_id": 17, "member": "m-204"}']
  answers:
    requests: "requests.post('https://library.example/api/v2/loans', json={'book_id': 17, 'member': 'm-204'})"
    curl: |
      curl -X POST https://library.example/api/v2/loans \
        -H 'Content-Type: application/json' -d '{"book_id": 17, "member": "m-204"}'
    other-book: 'POST /loans {"book_id": 71, "member": "m-204"}'
    missing: 'POST /loans {"book_id": 17}'
    invented-field: 'POST /loans {"book_id": 17, "member": "m-204", "due": "May"}'
    invented-method: 'PUT /loans {"book_id": 17, "member": "m-204"}'

- id: details
  catalog: docs/example/library.yaml
  accept: ["GET /books/17"]
  answers:
    session: "session = requests.Session()\nsession.get('https://library.example/api/v2/books/17').json()"
    folded: "book = 17\nrequests.get('https://library.example/api/v2/books/%d' % book)"
    other-book: GET /books/18
    invented-path: GET /books/17/reviews
    fetch: "```javascript\nconst book = await fetch('https://library.example/api/v2/books/17');\n```"

- id: birds
  catalog: tests/fixtures/hubs/torchhub.jsonl
  accept: ["torch.hub.load(repo_or_dir='marshlab/birds', model='heron18', pretrained=True)"]
  domain: Classification
  answers:
    normalised: torch.hub.load('MarshLab/Birds:v2', 'heron18')
    documented: torch.hub.load('marshlab/birds', 'heron34')
    same-domain: torch.hub.load('marshlab/birds', 'egret_small')
    other-domain: torch.hub.load('townhall/voices', 'crier')
    wrong-one-first: "torch.hub.load('townhall/voices', 'crier')\ntorch.hub.load('marshlab/birds', 'heron18')"
    invented-model: torch.hub.load('marshlab/birds', 'stork50')
    unbound: torch.hub.load('marshlab/birds', name)
    foreign: torchvision.models.heron18(pretrained=True)
    stored-dict: >-
      {'domain': 'Birds', 'api_call': 'model = torch.hub.load(\'marshlab/birds\', \'heron18\')', 'explanation': 'It is
    program: |
      ```python
      import torch
      from PIL import Image

      REPO = "marshlab/birds"
      model = torch.hub.load(REPO, "heron18", pretrained=True).eval()
      with torch.no_grad():
          print(model(prepare(Image.open("bird.jpg"))).argmax())
      ```

- id: vectors
  catalog: tests/fixtures/hubs/tensorflowhub.jsonl
  accept: ["hub.load('https://tfhub.dev/marshlab/sentence-pebble/2')"]
  domain: Text embedding
  answers:
    other-loader: hub.KerasLayer('https://tfhub.dev/marshlab/sentence-pebble/2/')
    same-domain: hub.load('https://tfhub.dev/marshlab/word-gravel/1')
    other-domain: hub.load('https://tfhub.dev/quaytech/foghorn/1')
    invented-version: hub.load('https://tfhub.dev/marshlab/sentence-pebble/3')
    invented-loader: hub.load_model('https://tfhub.dev/marshlab/sentence-pebble/2')
    placeholder: hub.load('<model_url>')
    broken: hub.load(https://tfhub.dev/marshlab/sentence-pebble/2)
    fields: |
      <<<domain>>>: Text embedding
      <<<api_call>>>: embed = hub.load(url)
      <<<api_provider>>>: TensorFlow Hub
      <<<code>>>:
      import tensorflow_hub as hub
      url = "https://tfhub.dev/marshlab/sentence-pebble/2"
      embed = hub.load(url)

- id: summary
  catalog: tests/fixtures/hubs/huggingface.jsonl
  accept: ["pipeline('summarization', model='MarshLab/Digest-Small')"]
  domain: Natural Language Processing Summarization
  answers:
    other-loader: AutoModelForSeq2SeqLM.from_pretrained('marshlab/digest-small@main')
    repaired-row: pipeline('summarization', model='quaytech/logbook-brief')
    tokenizer-alone: AutoTokenizer.from_pretrained('MarshLab/Digest-Small')
    made-up-class: AutoModelForDigests.from_pretrained('MarshLab/Digest-Small')
    invented-model: pipeline('summarization', model='marshlab/digest-huge')
    no-resource: pipeline('translation_en_to_is')
    command: fetch-agent --repo-id=quaytech/tug-pilot --local-dir=./agents
    install-only: pip install --upgrade transformers
    program: |
      Install the library:

      ```bash
      pip install transformers
      ```

      ```python
      from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

      name = "MarshLab/Digest-Small"
      tokenizer = AutoTokenizer.from_pretrained(name)
      model = AutoModelForSeq2SeqLM.from_pretrained(name)
      ids = model.generate(**tokenizer(report, return_tensors="pt"))
      print(tokenizer.decode(ids[0]))
      ```
