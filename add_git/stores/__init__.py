"""Work items from any system that keeps them in git, behind one interface."""
