"""Every scenario with hooks."""

from functools import partial

from conformance.clients.claude import ClaudeCode, ClaudeCodeInTerminal
from conformance.clients.codex import CodexInTerminal
from conformance.clients.gemini import GeminiInTerminal
from conformance.hooks import stories
from conformance.scenario import Scenario

HOOKS = [
    Scenario(
        GeminiInTerminal,
        "hooks",
        partial(stories.other_host, errors_until_told=3),
        {"model": {"name": "gemini-3.1-pro-preview"}},
    ),
    # Codex does not tell a hook that a command failed, so the third error is found in the log.
    Scenario(CodexInTerminal, "hooks", partial(stories.other_host, errors_until_told=4)),
    Scenario(
        ClaudeCodeInTerminal,
        "hooks-messages",
        stories.messages,
        # The default model's cache is so cheap that the advice is due only close to a compaction.
        {"model": "claude-opus-4-8"},
        # Beside a compaction, ctxrot cannot tell that a request for a title is missing too.
        {"CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1"},
    ),
    Scenario(ClaudeCodeInTerminal, "hooks-handoff", stories.handoff),
    Scenario(ClaudeCodeInTerminal, "hooks-cold-prompt", stories.cold_prompt),
    Scenario(ClaudeCode, "hooks-healthy", stories.healthy_session),
]
