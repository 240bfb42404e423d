"""The only code that knows the git executable or pygit2."""
