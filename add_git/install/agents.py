"""The coding agents that add-git can be installed for, and which of them a checkout has it for."""

from collections.abc import Collection
from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.install import agent_block, agent_settings
from add_git.install.agent_block import AgentBlock
from add_git.install.agent_file import AgentFile
from add_git.install.agent_settings import AgentSettings


class Agent(NamedTuple):
    instructions: str
    settings: str
    edit_tools: str


AGENTS = {
    "claude": Agent("CLAUDE.md", ".claude/settings.json", "Edit|Write|NotebookEdit"),
    "codex": Agent("AGENTS.md", ".codex/hooks.json", "apply_patch"),
}


def agent_pieces(repo: Repository, wanted: Collection[str]) -> list[AgentBlock | AgentSettings]:
    """Those of the wanted agents, and of each agent that has one of them already."""
    targets = [AgentFile(repo, agent.instructions).target for agent in AGENTS.values()]
    pieces: list[AgentBlock | AgentSettings] = []
    for name, agent in AGENTS.items():
        command = f"add-git install --agent {name}"
        block = AgentBlock(AgentFile(repo, agent.instructions), command)
        settings = AgentSettings(repo, AgentFile(repo, agent.settings), agent.edit_tools, command)
        has_block = block.file.holds(agent_block.BEGIN)
        # Where one agent's instructions are a link to the other's, the block does not tell whose it is.
        has_own_block = has_block and targets.count(block.file.target) == 1
        if name in wanted or has_own_block or settings.file.holds(agent_settings.MARK):
            pieces += [block, settings]
        elif has_block:
            pieces.append(block)
    return pieces
