import pytest

from apizoo import Task
from support.data import ROOT, judge_for

BASE = "https://library.example/api/v2"
SEARCH = "GET /books?q=otters&limit=5"
LEND = 'POST /loans {"book_id": 17, "member": "m"}'


def judged(answer, accept=None):
    return judge_for(str(ROOT / "docs/example/library.yaml")).judge(answer, accept and Task("", "", (accept,)))


@pytest.mark.parametrize(
    "answer",
    [
        f"requests.get('{BASE}/books', params={{'q': 'otters', 'limit': 5}}, headers={{'X-Key': key}}).json()",
        f"requests.get('{BASE}/books?limit=5', {{'q': 'otters', 'sort': 'title', 'available': None}})",
        f"requests.request('get', url='{BASE}/books/', params=[('q', 'otters'), ('limit', '5')])",
        "httpx.get(f'{base}/books', params=dict(q='otters', limit=5))",
        f"base = '{BASE}'\nterm = 'otters'\nrequests.get(base + '/books?q=%s&limit=5' % term)",
        f"with httpx.Client(base_url='{BASE}') as c:\n    c.get('/books', params={{'q': 'otters', 'limit': 5}})",
        "s = requests.Session()\ns.get(os.environ['URL'] + '/books?q=otters&limit=5')",
        f"curl -s '{BASE}/books?q=otters&limit=5' | jq .",
        f"```bash\ncurl -G {BASE}/books \\\n  -H 'Accept: */*' \\\n  -d q=otters --data-urlencode limit=5\n```",
        "GET /api/v2/books?q=otters&limit=5 HTTP/1.1\nHost: library.example",
        "Send `GET /books?q=otters&limit=5`, and read the list.",
        "<<<api_call>>>: GET /books?q=otters&limit=5, <<<api_provider>>>: the library",
        '{"name": "searchBooks", "arguments": {"q": "otters", "limit": 5}}',
    ],
)
def test_ways_to_write_a_query(answer):
    assert judged(answer, SEARCH).reason == "exact"


@pytest.mark.parametrize(
    "answer",
    [
        f"requests.post('{BASE}/loans', json={{'book_id': 17, 'member': 'm', 'weeks': 3}})",
        f"body = {{'book_id': 17, 'member': 'm'}}\nrequests.post('{BASE}/loans', data=json.dumps(body))",
        f"requests.post('{BASE}/loans', data={{'book_id': '17', 'member': 'm'}})",
        f'curl -XPOST {BASE}/loans -d \'{{\n  "book_id": 17,\n  "member": "m"\n}}\'',
        'curl "$BASE_URL/loans" --json "{\\"book_id\\": 17, \\"member\\": \\"m\\"}"',
        '```http\nPOST /loans HTTP/1.1\nContent-Type: application/json\n\n{\n "book_id": 17,\n "member": "m"\n}\n```',
    ],
)
def test_ways_to_write_a_body(answer):
    assert judged(answer, LEND).reason == "exact"


@pytest.mark.parametrize(
    ("answer", "reason", "api"),
    [
        ("GET /books/newest", "exists", "GET /books/newest"),
        ("GET /books/17", "exists", "GET /books/{book_id}"),
        ("GET /books/{id}", "exists", "GET /books/{book_id}"),
        ("GET /books/:id", "exists", "GET /books/{book_id}"),
        ("GET /books/BOOK_ID", "exists", "GET /books/{book_id}"),
        ("requests.get(f'{url}/books/{book.id}')", "exists", "GET /books/{book_id}"),
        ("requests.get(url + '/books/' + str(n))", "exists", "GET /books/{book_id}"),
        ("requests.post(f'{url}/loans', json=loan)", "exists", "POST /loans"),
        ("GET /books?q=a&available=true", "exists", "GET /books"),
        ("GET /books/moby-dick", "wrong_argument", "GET /books/{book_id}"),
        ("GET /books?q=a&limit=many", "wrong_argument", "GET /books"),
        ("requests.get(f'{url}/books', params={'q': 'a'}, json={'limit': 1})", "wrong_argument", "GET /books"),
        ("GET /books", "missing_argument", "GET /books"),
        ("requests.get(url)", "missing_argument", None),
        ("requests.get(f'{url}/{kind}/newest')", "missing_argument", None),
        ("GET /books?q=a&page=2", "unknown_argument", "GET /books"),
        ("GET /books?q=a&sort=rating", "unknown_value", "GET /books"),
        ('POST /loans {"book_id": 1, "member": "m", "days": 2}', "unknown_argument", "POST /loans"),
        ("GET /authors", "unknown_function", None),
        ("PUT /books/17", "unknown_function", None),
        ("GET /books/newest_first", "unknown_function", None),
        ("requests.get(f'{url}/books/{n}/reviews')", "unknown_function", None),
        ("curl https://library.example/api/v9/books/17", "unknown_function", None),
        ("curl https://library.example/books/17", "unknown_function", None),
        ("requests.get('https://other.example/authors')", "off_catalog", None),
        ("client.get('/authors')", "off_catalog", None),
        ("# GET /authors\nprint('GET /authors')", "no_call", None),
    ],
)
def test_requests(answer, reason, api):
    judgement = judged(answer)
    assert (judgement.reason, judgement.api) == (reason, api)


def test_values_and_defaults_are_pinned():
    assert judged("GET /books/18", "GET /books/17").reason == "wrong_argument"
    assert judged("GET /books/18", "GET /books/{book_id}").reason == "exact"
    assert judged("GET /books?q=otters&limit=5&sort=year", SEARCH).reason == "wrong_argument"
    assert judged("GET /books?q=a", "GET /books?q=a&limit=20").reason == "exact"


def test_a_wrong_method_suggests_the_right_one():
    assert judged("GET /loans/7").suggestions[0] == "DELETE /loans/{loan_id}"
