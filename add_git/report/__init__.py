"""Results as text for people and for programs. Nothing here prints, or reads a repository."""
