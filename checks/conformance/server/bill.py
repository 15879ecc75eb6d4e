"""What a vendor would charge for the tally. The list prices are those in pi's catalogue of models,
and ctxrot's own table is not read."""

from collections.abc import Iterable
from dataclasses import dataclass

from conformance.server.tally import Entry, Kind

# What Anthropic and OpenAI charge for the faster tier, on the models that the scenarios use.
FAST_PRICE_FACTOR = 2
# A write to the one-hour cache costs this many times the price of input.
HOUR_WRITE_FACTOR = 2


@dataclass(frozen=True)
class Prices:
    """Dollars for a million tokens."""

    input: float
    cache_read: float
    cache_write: float
    output: float


PRICES = {
    "claude-opus-4-8": Prices(5, 0.5, 6.25, 25),
    "claude-opus-5-5": Prices(4, 0.2, 5, 20),
    "gemini-3.1-pro-preview": Prices(2, 0.2, 2, 12),
    "gemini-3.5-flash-lite": Prices(0.3, 0.03, 0.3, 2.5),
    "gpt-4.1": Prices(2, 0.5, 2, 8),
    "gpt-5.5": Prices(5, 0.5, 5, 30),
    "gpt-6.3-astra": Prices(8, 0.4, 10, 40),
    "qwen3.8-max": Prices(2, 0.25, 2, 6),
}
# The prices of a request whose prompt is over some size.
LONG_PROMPT_PRICES = {
    "gemini-3.1-pro-preview": (200_000, Prices(4, 0.4, 4, 18)),
    "gpt-5.5": (272_000, Prices(10, 1, 10, 45)),
    "gpt-6.3-astra": (272_000, Prices(16, 0.8, 20, 60)),
}


def bill(entries: Iterable[Entry]) -> float:
    """Without the titles, for which a client may choose a model that has no published price."""
    return sum(charge(entry) for entry in entries if entry.kind != Kind.TITLE)


def charge(entry: Entry) -> float:
    prices = prices_for(entry)
    tokens = entry.tokens
    millionths = (
        tokens.input * prices.input
        + tokens.cache_read * prices.cache_read
        + (tokens.cache_write - entry.hour_write) * prices.cache_write
        + entry.hour_write * prices.input * HOUR_WRITE_FACTOR
        + tokens.output * prices.output
    )
    return millionths / 1e6 * (FAST_PRICE_FACTOR if entry.fast else 1)


def prices_for(entry: Entry) -> Prices:
    # Gemini CLI asks for a variant of the model that is tuned to its tools.
    model = entry.model.removesuffix("-customtools")
    if model in LONG_PROMPT_PRICES:
        size, prices = LONG_PROMPT_PRICES[model]
        if entry.tokens.prompt > size:
            return prices
    return PRICES[model]
