"""Domains whose sources are standing searches."""

from collections import Counter
from datetime import UTC, datetime, time, timedelta
from textwrap import fill

import pytest

from activities.sources.arxiv import Arxiv
from briefing.failure import ErrorClass
from briefing.policy.runs import ESSENTIAL_TOOLS
from briefing.run.status import RunStatus
from tests.support.arxiv import PaperServer, atom
from tests.support.models import SearchEngine
from tests.support.server import Reply, Server
from tests.workflows.newsroom import kinds, on_sqlite

# For each day, a report and a paper: a headline, and then the text.
REPORTS = [
    "Harbour board orders two electric ferries|The harbour board has ordered two electric ferries for the island "
    "crossing. Each vessel will carry 240 people and charge at the quay between sailings. The order replaces diesel "
    "boats that were launched forty years ago. Crews will retrain during the winter, and the board expects fares to "
    "stay unchanged when the ferries enter service.",
    "Oyster growers close beds after algal bloom|Oyster growers closed their beds after an algal bloom spread through "
    "the estuary. Inspectors found toxins at three times the legal limit in samples of shellfish. Restaurants have "
    "been told to return any oysters that were harvested since the weekend. The growers say that a closure of a month "
    "would cost them a quarter of their yearly income.",
    "Lighthouse is sold to a village trust|A village trust has bought the disused lighthouse on the northern headland. "
    "Residents raised the price through raffles, concerts and a loan from the credit union. The trust plans a museum "
    "in the cottage of the keepers and guided climbs of the tower. Volunteers will begin to repair the lantern room "
    "and its copper roof as soon as scaffolding arrives.",
    "Storm breaches the sea wall beside the railway|A storm tore a breach of sixty metres in the sea wall beside the "
    "coastal railway. Waves washed away the ballast and left both tracks hanging above the beach. Engineers are "
    "filling the hole with granite boulders brought by lorry from an inland quarry. Buses will replace trains for six "
    "weeks while the wall is rebuilt in concrete.",
    "Court fines trawler owner for false logbooks|A court fined the owner of a trawler for keeping false logbooks of "
    "its mackerel catch. Prosecutors showed that the skipper had landed ninety tonnes more than his quota allowed. "
    "The judge also suspended the fishing licence of the company for two seasons. Its lawyer said that an appeal "
    "would be lodged, and blamed a faulty weighing machine.",
    "Puffins return to island cleared of rats|Puffins are nesting again on an island that was cleared of rats five "
    "years ago. Wardens counted 130 occupied burrows on the grassy slopes above the western cliffs. The seabirds had "
    "been absent since rats came ashore from a wreck and ate their eggs. Visitors are asked to keep to marked paths "
    "until the chicks have left their burrows.",
    "Shipyard takes on eighty welding apprentices|The shipyard will take on eighty welding apprentices, its largest "
    "intake for a generation. Managers say that a third of the skilled workforce is due to retire within a decade. "
    "The apprentices will divide their week between a college classroom and the fabrication hall. Unions welcomed the "
    "scheme but want a promise of permanent jobs for those who qualify.",
]
PAPERS = [
    "Wake recovery behind tidal turbines|We measure wake recovery behind tidal turbines with acoustic profilers. "
    "Turbulence restores the flow within nine rotor diameters at Reynolds numbers near $10^{7}$. Staggered rows of "
    "turbines therefore yield more power than aligned rows.",
    "Carbon burial in restored salt marshes|We date sediment cores from twelve restored salt marshes. Carbon burial "
    "peaks in the first decade and then falls to that of natural marshes. Credits that assume a constant rate "
    "overstate the burial.",
    "Detecting whale calls with fibre cables|Unused fibre cables on the seabed can record whale calls. Our detector "
    "finds fin whale calls at a range of forty kilometres. It could warn ships of whales in busy lanes.",
    "Corrosion of mooring chains in warm water|We immerse steel mooring chains in heated tanks for two years. "
    "Bacteria double the depth of corrosion pits in warm water. Present standards for chains allow too little margin.",
    "Forecasting rip currents from webcams|We train a neural network to find rip currents in images from beach "
    "webcams. Its forecasts agree with lifeguards on most summer afternoons. Glare and fog cause the remaining errors.",
    "Microplastics in deep canyon sponges|We dissect sponges that were collected from a submarine canyon. Every sponge "
    "holds microplastics, mostly polyester threads from laundry. Concentrations rise with depth along the canyon.",
    "Auction design for offshore wind leases|We model auctions of offshore wind leases as a game among developers. "
    "Sealed bids raise more revenue but lead to more abandoned projects. A refundable deposit removes that incentive.",
]


@pytest.fixture
def engine():
    with SearchEngine() as engine:
        yield engine


def hit(site, number, when):
    title, text = REPORTS[number].split("|")
    page = (
        f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1><p>{text}</p></article></body></html>"
    )
    site.routes[f"/{number}"] = Reply(page.encode(), headers={"Content-Type": "text/html"})
    snippet = f"SNIPPET {text[:90]}"
    return {"url": f"{site.url}/{number}", "title": title, "content": snippet, "publishedDate": when.isoformat()}


@pytest.mark.thorough
async def test_a_domain_with_only_searches_publishes_a_week(room, policy, hook, engine, today, clock, monkeypatch):
    monkeypatch.setattr(Arxiv, "seconds_apart", 0.01)
    with PaperServer() as arxiv, Server() as site:
        searches = [(engine.url, "coast"), (engine.url, "harbour"), (arxiv.api, "ocean")]
        policy.set(sources=[{"url": url, "search": query} for url, query in searches], backlog_days=14)
        hits, runs = [], []
        for number in range(7):
            day = today - timedelta(6 - number)
            clock.set((morning := datetime.combine(day, time(), UTC)) + timedelta(hours=9))
            hits.insert(0, hit(site, number, morning))
            engine.pages = {1: hits[1:3] or hits, 2: [hits[0], *hits[3:]]}
            engine.engines_down = [["qwant news", "Suspended: CAPTCHA"]] if number == 2 else []
            title, abstract = PAPERS[number].split("|")
            arxiv.entries = [each.replace("v1<", "v2<") for each in arxiv.entries]
            arxiv.add(f"2601.0000{number}v1", title, fill(abstract, 79), morning)
            engine.pages[2].append({"url": f"{arxiv.url}/abs/2601.0000{number}", "title": f"SNIPPET {title}"})
            arxiv.faults[0] = [Reply(atom(total=5))] if number == 4 else []
            runs.append(await room.approve(await room.draft(day)))

    published = [sorted(url for topic in edition["topics"] for url in topic["urls"]) for edition in hook.received]
    assert published == [sorted([f"{site.url}/{n}", f"{arxiv.url}/abs/2601.0000{n}"]) for n in range(7)]
    quotes = [each["quote"] for edition in hook.received for topic in edition["topics"] for each in topic["sentences"]]
    assert [quote for quote in quotes if not any(quote in text for text in REPORTS + PAPERS)] == []
    assert "SNIPPET" not in room.site_text()
    gaps = Counter(kind for run in runs for kind in kinds(run))
    assert gaps == {"too_few_topics": 7, "source_incomplete": 2}
    assert [(source.url, source.health) for source in runs[-1].sources] == [
        (f"{url}?q={query}", "ok") for url, query in searches
    ]


@on_sqlite
async def test_a_private_search_server_cannot_vouch_for_its_results(room, policy, engine, clock):
    with Server() as site:
        engine.pages[1] = [hit(site, 0, clock())]
        policy.set(sources=[{"url": engine.url, "search": "ferries"}], allow_private_hosts=False)
        run = await room.draft()
    assert (run.sources[0].items, run.topics, site.requests) == (1, (), [])
    assert any("not a public address" in gap.detail for gap in run.gaps)


@on_sqlite
async def test_a_policy_that_withholds_web_search_makes_none(room, policy, engine):
    policy.set(sources=[{"url": engine.url, "search": "ferries"}], allowed_tools=ESSENTIAL_TOOLS)
    run = await room.draft()
    assert (run.status, run.gaps[0].error_class) == (RunStatus.FAILED, ErrorClass.POLICY_VIOLATION)
    assert ("web_search" in run.gaps[0].detail, engine.requests) == (True, [])
