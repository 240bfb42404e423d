"""The output of `resolve`."""

from add_git.report.json_output import document
from add_git.resolve.resolution import Resolution


def as_json(resolution: Resolution) -> str:
    settled = [{"path": path, "how": how} for path, how in resolution.settled.items()]
    left = [{"path": path, "reason": reason} for path, reason in resolution.left.items()]
    return document(ok=not left, settled=settled, left=left)


def as_lines(resolution: Resolution) -> list[str]:
    lines = [f"settled  {path}: {how}" for path, how in sorted(resolution.settled.items())]
    lines += [f"left     {path}: {reason}" for path, reason in sorted(resolution.left.items())]
    if resolution.left:
        return [*lines, "  fix: settle each and git add it, then add-git resolve"]
    if resolution.settled:
        return [*lines, "all is staged; git status says how to go on"]
    return ["nothing to resolve"]
