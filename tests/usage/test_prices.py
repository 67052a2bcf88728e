import random
from datetime import UTC, datetime, timedelta

import genai_prices
import pytest

from core import options
from core.models import Setting
from tests.support.billing import reply
from usage import price_list
from usage.models import PROMPT_BAND, TOP_BAND

MILLION = 1_000_000


def costs(report):
    return {group["name"]: group["costUsd"] for group in report["byModel"]}


def test_each_response_costs_what_the_price_library_says(folder, stats):
    chance, expected = random.Random(4), {}
    models = {
        "anthropic": ["claude-fable-5-2", "claude-fable-5", "claude-haiku-5-5", "claude-opus-4-6"],
        "aws": ["us.anthropic.claude-sonnet-4-5-20250929-v1:0"],
    }
    models["anthropic"] += ["claude-opus-4-8", "claude-sonnet-4-20250514", "claude-3-7-sonnet-20250219"]
    for provider, model in [(seller, name) for seller, names in models.items() for name in names] * 15:
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=chance.uniform(0, 355))
        prompt = chance.choice([5000, 100_000, 100_001, 200_000, 200_001])
        speed = chance.choice(["fast", "standard"])
        line = {"input_tokens": 100, "output_tokens": 700, "cache_read_input_tokens": prompt - 400}
        writes = {"cache_creation_input_tokens": 300, "cache_creation": {"ephemeral_1h_input_tokens": 0}}
        folder.write(reply(model=model, at=at.isoformat(), speed=speed, **line, **writes), name="all")
        used = genai_prices.Usage(
            input_tokens=prompt, output_tokens=700, cache_read_tokens=prompt - 400, cache_write_tokens=300
        )
        price = genai_prices.calc_price(
            used, model, provider_id=provider, genai_request_timestamp=at, price_context={"speed": speed}
        )
        expected[model] = expected.get(model, 0) + float(price.total_price)
    report = stats()
    assert costs(report) == pytest.approx(expected, abs=1e-5)
    assert (report["estimatedModels"], report["approximate"]) == ([], False)


def test_every_price_tier_starts_where_the_ledger_can_tell():
    prices = price_list.load()
    periods = [
        period for table in (prices.models, prices.regional) for model in table.values() for period in model
    ]
    starts = {start for period in periods for start, _ in period.standard + period.fast}
    assert len(starts) > 1
    assert starts <= {band * PROMPT_BAND for band in range(TOP_BAND + 1)}


@pytest.mark.parametrize(
    ("usage", "dollars", "approximate"),
    [
        ({"cache_creation": {"ephemeral_1h_input_tokens": MILLION}}, 4, False),
        ({"cache_creation_input_tokens": MILLION}, 2.5, True),
        ({"output_tokens": MILLION, "inference_geo": "us"}, 11, False),
        ({"output_tokens": MILLION, "server_tool_use": {"web_search_requests": 3}}, 10.03, False),
    ],
)
def test_cache_lifetimes_regions_and_searches_have_their_own_prices(
    folder, stats, usage, dollars, approximate
):
    folder.write(reply(**usage))
    report = stats()
    assert (report["totals"]["costUsd"], report["approximate"]) == (dollars, approximate)


def test_an_unknown_model_is_estimated_or_named_and_never_free(folder, stats):
    folder.write(reply(model="llama-9", output_tokens=MILLION))
    assert stats()["totals"]["costUsd"] is None

    folder.write(reply(model="claude-opus-99", output_tokens=MILLION))
    report = stats()
    assert costs(report)["llama-9"] is None
    assert report["totals"]["costUsd"] == costs(report)["claude-opus-99"] > 0
    assert (report["estimatedModels"], report["unpricedModels"]) == (["claude-opus-99"], ["llama-9"])
    assert report["totals"]["unpricedTokens"] == MILLION


def test_the_override_covers_a_model_but_not_its_successor(folder, stats):
    models = ("claude-fable-5-20260101", "claude-fable-5-1", "llama-9-big")
    folder.write(
        *(reply(model=model, output_tokens=MILLION, cache_read_input_tokens=MILLION) for model in models)
    )
    table = {"claude-fable-5": {"input": 10, "output": 2}, "llama": {"in": 1, "out": 7, "cacheRead": 0}}
    options.change(actor="test", key="model_pricing_json", value=table)
    assert costs(stats()) == dict(zip(models, (3, 50.25, 7), strict=True))


@pytest.mark.parametrize(
    "entry",
    [3, {"input": 1}, {"input": "1", "output": 2}, {"input": -1, "output": 2}, {"in": 1, "out": 2, "x": 3}],
)
def test_a_malformed_override_is_refused_and_never_applied_in_part(admin, entry):
    table = {"good": {"input": 1, "output": 2}, "bad": entry}
    refusal = admin.patch("/api/settings/model_pricing_json", {"value": table})
    assert (refusal.status_code, "'bad' is malformed" in refusal.json()["error"]) == (400, True)

    Setting.objects.filter(key="model_pricing_json").update(value=table)
    assert admin.get("/api/usage/stats", {"days": 17}).json()["code"] == "BAD_PRICES"


def test_old_prices_are_flagged(folder, stats):
    age = (datetime.now(UTC).date() - price_list.load().as_of).days
    for limit, is_stale in ((age, False), (age - 1, True)):
        Setting.objects.filter(key="pricing_stale_days").update(value=limit)
        assert stats()["pricingStale"] is is_stale


def test_regional_bedrock_is_known_by_the_model_that_was_asked_for_and_opus_5_6_is_listed(folder, stats):
    for region in ("us", "global"):
        asked = {"requestedModel": f"{region}.anthropic.claude-opus-5-6"}
        folder.write(reply(model="claude-opus-5-6", record=asked, output_tokens=MILLION))
    report = stats()
    assert (report["totals"]["costUsd"], report["estimatedModels"]) == (22 + 20, [])
