"""`python3 dev.py bench` builds large repositories and measures add-git in them."""
