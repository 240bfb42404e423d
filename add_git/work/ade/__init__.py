"""ADE: cards, decisions and the code map."""
