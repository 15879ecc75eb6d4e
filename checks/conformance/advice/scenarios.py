"""The scenarios that follow advice. They paste every kind of text that `audit` prints."""

from functools import partial

from conformance.advice import effects, listings
from conformance.advice.story import FollowAdvice
from conformance.advice.task import Step, Task
from conformance.clients.claude import ClaudeCode, ClaudeCodeInTerminal, ClaudeCodeWithPlugin
from conformance.clients.codex import Codex, CodexWithoutScripts
from conformance.clients.copilot import CopilotHeadless
from conformance.clients.gemini import Gemini, GeminiInTerminal
from conformance.clients.pi import Pi
from conformance.clients.qwen import Qwen
from conformance.scenario import Scenario

USUAL_STEPS = [Step(size) for size in (6_000, 11_000, 1_500, 9_000, 14_000, 3_000, 8_000)]
LONG = Task(150, USUAL_STEPS, has_papers=True)
MIDDLING = Task(50, USUAL_STEPS)
WITH_BREAKS = Task(50, USUAL_STEPS, pause_seconds=600)
# Some results are over a client's default cap, and some are of commands that fail.
NOISY_STEPS = [Step(size) for size in (2_000, 24_000, 5_000, 60_000, 1_000, 28_000, 13_000)]
NOISY = Task(40, [*NOISY_STEPS, Step(16_000, fails=True)])
# This passes 300,000 tokens in few steps.
STEEP = Task(50, [Step(24_000)])
# Gemini CLI masks old results by itself, so only the model's own words fill its context.
WORDY = Task(50, [Step(100, remark_bytes=24_000)])
ERRANDS = Task(20, [Step(100)], sessions=3)
# Copilot CLI keeps its list of skills short, so that takes more turns to matter.
CHORES = Task(50, [Step(100, remark_bytes=40)], sessions=3)

compact_earlier = partial(FollowAdvice, "compact_earlier", effect=effects.compacts_at_the_point)
cap_output = partial(FollowAdvice, "large_output", NOISY, effects.cuts_large_results)
cache_longer = partial(FollowAdvice, "cache_lifetime", WITH_BREAKS, effects.caches_for_an_hour)
cache_shorter = partial(FollowAdvice, "cache_lifetime", MIDDLING, effects.caches_for_five_minutes)
leave_fast_mode = partial(
    FollowAdvice, "premium_tier", Task(20, USUAL_STEPS), effects.leaves_fast_mode
)
switch_off = partial(FollowAdvice, "startup", ERRANDS, listings.are_gone)

# Claude Code's default model has no published price.
OPUS = {"model": "claude-opus-5-5"}
OLDER_OPUS = {"model": "claude-opus-4-8"}
GEMINI_PRO = {"model": {"name": "gemini-3.1-pro-preview"}}
NO_SUGGESTIONS = {"ui": {"enableFollowupSuggestions": False}}

SAVINGS = [
    Scenario(ClaudeCode, "saving-compaction", compact_earlier(LONG, proves_saving=True), OPUS),
    Scenario(Codex, "saving-compaction", compact_earlier(LONG, proves_saving=True)),
    Scenario(ClaudeCode, "saving-hour-cache", cache_longer(proves_saving=True), OPUS),
    Scenario(
        ClaudeCode,
        "saving-short-cache",
        cache_shorter(proves_saving=True),
        OPUS | {"promptCacheTtl": "1h"},
    ),
    Scenario(ClaudeCode, "saving-output-cap", cap_output(proves_saving=True), OPUS),
    Scenario(Codex, "saving-output-cap", cap_output(proves_saving=True)),
    Scenario(CodexWithoutScripts, "saving-output-cap-direct", cap_output(proves_saving=True)),
    Scenario(
        ClaudeCodeInTerminal,
        "saving-standard-tier",
        leave_fast_mode(proves_saving=True),
        OPUS | {"fastMode": True},
        # Whether the account may use fast mode is otherwise asked of Anthropic's own server.
        {"CLAUDE_CODE_SKIP_FAST_MODE_ORG_CHECK": "1"},
    ),
    Scenario(
        Codex, "saving-standard-tier", leave_fast_mode(proves_saving=True), {"service_tier": "fast"}
    ),
]

OTHER_SETTINGS = [
    Scenario(
        ClaudeCode,
        "paste-window-variables",
        compact_earlier(STEEP),
        OLDER_OPUS,
        {
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "900000",
            "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "60",
            "DISABLE_AUTO_COMPACT": "1",
        },
    ),
    Scenario(
        ClaudeCode,
        "paste-window-of-project",
        compact_earlier(STEEP),
        OLDER_OPUS | {"autoCompactEnabled": False},
        project_files={
            ".claude/settings.json": {
                "modelSettings": {"claude-opus-4-8": {"autoCompactWindow": 900_000}}
            }
        },
    ),
    Scenario(
        ClaudeCode,
        "paste-cache-variables",
        cache_longer(),
        OPUS,
        {"CLAUDE_CODE_PROMPT_CACHE_TTL": "5m", "FORCE_PROMPT_CACHING_5M": "1"},
    ),
    Scenario(
        ClaudeCodeWithPlugin, "paste-off", switch_off(prepare=listings.add_to_claude), OLDER_OPUS
    ),
    Scenario(Codex, "paste-off", switch_off(prepare=listings.add_to_codex)),
    Scenario(Gemini, "paste-threshold", compact_earlier(WORDY), GEMINI_PRO),
    Scenario(GeminiInTerminal, "paste-output-cap", cap_output(), GEMINI_PRO),
    Scenario(
        Pi,
        "paste-reserve",
        compact_earlier(STEEP),
        {"compaction": {"enabled": False}},
    ),
    Scenario(Qwen, "paste-threshold", compact_earlier(WORDY), NO_SUGGESTIONS),
    Scenario(Qwen, "paste-output-cap", cap_output(), NO_SUGGESTIONS),
    Scenario(
        CopilotHeadless,
        "paste-off",
        FollowAdvice("startup", CHORES, listings.skills_are_gone, prepare=listings.add_to_copilot),
    ),
]
