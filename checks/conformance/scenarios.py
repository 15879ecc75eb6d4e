"""Every scenario of the suite."""

from functools import partial

from conformance import stories, trigger
from conformance.advice.scenarios import OTHER_SETTINGS, SAVINGS
from conformance.clients.claude import ClaudeCode, ClaudeCodeInTerminal
from conformance.clients.codex import (
    Codex,
    CodexCompactingLocally,
    CodexCopyingHistory,
    CodexInTerminal,
)
from conformance.clients.copilot import Copilot
from conformance.clients.gemini import Gemini, GeminiInTerminal
from conformance.clients.pi import Pi, PiWithGoogle, PiWithOpenAI
from conformance.clients.qwen import Qwen
from conformance.hooks.scenarios import HOOKS
from conformance.opencode_scenarios import OPENCODE
from conformance.scenario import Scenario, Story


def compacts_at(tokens: int) -> Story:
    return partial(trigger.automatic_compaction, expected=tokens)


def compacts_within_turn_at(tokens: int) -> Story:
    return partial(trigger.compaction_within_turn, expected=tokens)


def goes_past(tokens: int) -> Story:
    return partial(trigger.no_compaction, default_trigger=tokens)


CODEX = [
    Scenario(Codex, "tools", stories.tools),
    Scenario(CodexInTerminal, "tools-interactive", stories.tools_and_title),
    Scenario(Codex, "subagent", stories.subagent),
    Scenario(CodexCopyingHistory, "subagent-legacy", stories.subagent),
    Scenario(Codex, "resume", stories.resume),
    Scenario(Codex, "fork", stories.fork),
    Scenario(CodexCopyingHistory, "fork-legacy", stories.fork),
    Scenario(Codex, "revert", stories.revert),
    Scenario(Codex, "model-change", stories.model_change),
    Scenario(Codex, "fast-mode", stories.fast_mode),
    Scenario(Codex, "fast-subagent", stories.fast_subagent),
    Scenario(Codex, "manual-compaction", stories.manual_compaction),
    Scenario(CodexCompactingLocally, "manual-compaction-local", stories.manual_compaction),
    Scenario(Codex, "compaction-resume", stories.resume_after_compaction),
    Scenario(Codex, "compaction-in-turn", compacts_within_turn_at(244_800)),
    Scenario(Codex, "auto-compaction", compacts_at(244_800)),
    Scenario(CodexCompactingLocally, "auto-compaction-local", compacts_at(244_800)),
    Scenario(
        Codex, "limit-setting", compacts_at(80_000), {"model_auto_compact_token_limit": 80_000}
    ),
    Scenario(Codex, "window-setting", compacts_at(90_000), {"model_context_window": 100_000}),
]

CLAUDE_CODE = [
    Scenario(ClaudeCode, "tools", stories.tools),
    Scenario(ClaudeCodeInTerminal, "tools-interactive", stories.tools_and_title),
    Scenario(ClaudeCode, "hour-cache", stories.hour_cache, {"promptCacheTtl": "1h"}),
    Scenario(ClaudeCode, "subagent", stories.subagent),
    Scenario(ClaudeCode, "resume", stories.resume),
    Scenario(ClaudeCode, "fork", stories.fork),
    Scenario(ClaudeCode, "revert", stories.revert),
    Scenario(ClaudeCode, "model-change", stories.model_change),
    # The default model has no fast mode.
    Scenario(ClaudeCode, "fast-mode", stories.fast_mode, {"model": "claude-opus-5-5"}),
    Scenario(ClaudeCode, "manual-compaction", stories.manual_compaction),
    Scenario(ClaudeCode, "compaction-resume", stories.resume_after_compaction),
    Scenario(ClaudeCode, "compaction-in-turn", compacts_within_turn_at(367_000)),
    Scenario(ClaudeCode, "auto-compaction", compacts_at(367_000)),
    Scenario(
        ClaudeCode, "auto-compaction-200k", compacts_at(167_000), {"model": "claude-opus-4-6"}
    ),
    Scenario(ClaudeCode, "window-setting", compacts_at(117_000), {"autoCompactWindow": 150_000}),
    Scenario(
        ClaudeCode,
        "window-command",
        partial(trigger.compaction_after_command, window="150k", expected=117_000),
    ),
    Scenario(
        ClaudeCode,
        "window-of-project",
        compacts_at(97_000),
        {"modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 150_000}}},
        project_files={".claude/settings.json": {"autoCompactWindow": 130_000}},
    ),
    Scenario(
        ClaudeCode,
        "window-variable",
        compacts_at(87_000),
        {"autoCompactWindow": 150_000},
        {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "120000"},
    ),
    Scenario(
        ClaudeCode,
        "compaction-off",
        goes_past(117_000),
        {"autoCompactEnabled": False, "autoCompactWindow": 150_000},
    ),
]

PI = [
    Scenario(Pi, "tools", stories.tools),
    Scenario(PiWithOpenAI, "tools-openai", stories.tools),
    Scenario(PiWithGoogle, "tools-google", stories.tools),
    Scenario(Pi, "hour-cache", stories.hour_cache, env={"PI_CACHE_RETENTION": "long"}),
    Scenario(Pi, "resume", stories.resume),
    Scenario(Pi, "fork", stories.fork),
    Scenario(Pi, "revert", stories.revert),
    Scenario(Pi, "model-change", stories.model_change),
    Scenario(Pi, "manual-compaction", stories.manual_compaction),
    Scenario(Pi, "compaction-resume", stories.resume_after_compaction),
    Scenario(Pi, "compaction-in-turn", compacts_within_turn_at(983_616)),
    Scenario(Pi, "auto-compaction", compacts_at(983_616)),
    Scenario(
        Pi, "reserve-setting", compacts_at(100_000), {"compaction": {"reserveTokens": 900_000}}
    ),
    Scenario(
        Pi,
        "compaction-off",
        goes_past(100_000),
        {"compaction": {"enabled": False, "reserveTokens": 900_000}},
    ),
]

# With a model named, Gemini CLI sends no request to choose one, so its log can be whole.
ONE_MODEL = {"name": "gemini-3.1-pro-preview"}

GEMINI = [
    Scenario(GeminiInTerminal, "tools", stories.tools),
    Scenario(Gemini, "subagent", stories.subagent, {"model": ONE_MODEL}),
    Scenario(GeminiInTerminal, "resume", stories.resume, {"model": ONE_MODEL}),
    Scenario(GeminiInTerminal, "revert", stories.revert, {"model": ONE_MODEL}),
    Scenario(Gemini, "model-change", stories.model_change, {"model": ONE_MODEL}),
    Scenario(
        GeminiInTerminal, "manual-compaction", stories.manual_compaction, {"model": ONE_MODEL}
    ),
    Scenario(
        GeminiInTerminal, "compaction-resume", stories.resume_after_compaction, {"model": ONE_MODEL}
    ),
    Scenario(Gemini, "compaction-in-turn", compacts_within_turn_at(524_288), {"model": ONE_MODEL}),
    Scenario(Gemini, "auto-compaction", compacts_at(524_288)),
    Scenario(
        Gemini,
        "threshold-setting",
        compacts_at(104_858),
        {"model": ONE_MODEL | {"compressionThreshold": 0.1}},
    ),
]

COPILOT = [
    Scenario(Copilot, "tools", stories.tools),
    Scenario(Copilot, "subagent", stories.subagent),
    Scenario(Copilot, "compaction-resume", stories.resume_after_compaction),
]

QWEN = [
    Scenario(Qwen, "tools", stories.tools),
    Scenario(Qwen, "subagent", stories.subagent),
    Scenario(Qwen, "compaction-resume", stories.resume_after_compaction),
]

# The slowest come first, so that no core is idle at the end.
IN_ORDER = SAVINGS + OTHER_SETTINGS + HOOKS + OPENCODE + GEMINI + CLAUDE_CODE + PI + CODEX
IN_ORDER += QWEN + COPILOT
SCENARIOS = {scenario.id: scenario for scenario in IN_ORDER}
