"""arXiv's API on loopback. Its papers' addresses are on loopback too."""

from html import escape
from urllib.parse import parse_qsl, urlsplit

from tests.support.server import Reply, Server


def atom(entries="", total=0):
    return (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/" '
        'xmlns:arxiv="http://arxiv.org/schemas/atom"><title>arXiv Query</title>'
        f"<opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"
    ).encode()


def entry(url, title, abstract, published, comment=""):
    return (
        f"<entry><id>{url}</id><title>{escape(title)}</title><summary>  {escape(abstract)}\n</summary>"
        f"<published>{published:%Y-%m-%dT%H:%M:%SZ}</published><updated>2099-01-01T00:00:00Z</updated>"
        f'<link href="{url}" rel="alternate" type="text/html"/><arxiv:comment>{comment}</arxiv:comment></entry>'
    )


class PaperServer(Server):
    """`faults` has, by the index that a page starts at, replies to give before the true one."""

    def __init__(self):
        super().__init__()
        self.api, self.entries, self.queries, self.faults = f"{self.url}/api/query", [], [], {}

    def add(self, name, *paper, **more):
        """As the newest."""
        self.entries.insert(0, entry(f"{self.url}/abs/{name}", *paper, **more))

    def answer(self, request):
        address = urlsplit(request.path)
        if address.path != "/api/query":
            return super().answer(request)
        self.queries.append(query := dict(parse_qsl(address.query)))
        start = int(query["start"])
        if self.faults.get(start):
            return self.faults[start].pop(0)
        found = [each for each in self.entries if f"/abs/{query.get('id_list', '')}" in each]
        return Reply(atom("".join(found[start : start + int(query["max_results"])]), len(found)))
